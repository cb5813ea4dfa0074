// The few PTX instructions that kernels use. The test shim has a host version of this file.
#pragma once
#include <cstdint>

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define HAS_WARPGROUP_MMA 1
#else
#define HAS_WARPGROUP_MMA 0
#endif

// The block's dynamic shared memory. Copies to a place off a 32-byte boundary fetch sectors twice.
__device__ inline void *shared_memory() {
    extern __shared__ __align__(HAS_WARPGROUP_MMA ? 1024 : 128) char memory[];
    return memory;
}

#if __CUDA_ARCH__ < 800
struct lane_four {
    double at[4];
};

// `mma` without tensor cores. Inlined, it would cost the compiler minutes a file.
static __device__ __noinline__ lane_four multiply_by_shuffles(lane_four c, lane_four a, double2 b) {
    const int lane = threadIdx.x % 32;
    for (int k = 0; k < 8; k++)
        for (int i = 0; i < 4; i++)
            c.at[i] += __shfl_sync(~0U, a.at[k / 4 * 2 + i / 2], lane / 4 * 4 + k % 4) *
                       __shfl_sync(~0U, k < 4 ? b.x : b.y, (lane % 4 * 2 + i % 2) * 4 + k % 4);
    return c;
}
#endif

// c += a b for a warp: 16x8 by 8x8. With g = lane / 4 and t = lane % 4, a lane holds
// a = A(g, t), A(g + 8, t), A(g, t + 4), A(g + 8, t + 4); b = B(t, g), B(t + 4, g);
// c = C(g, 2t), C(g, 2t + 1), C(g + 8, 2t), C(g + 8, 2t + 1).
__device__ inline void mma(double (&c)[4], const double (&a)[4], const double (&b)[2]) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#elif __CUDA_ARCH__ >= 800
    for (int i = 0; i < 4; i++)
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
            : "+d"(c[i % 2 * 2]), "+d"(c[i % 2 * 2 + 1])
            : "d"(a[i]), "d"(b[i / 2]));
#else
    const lane_four sum =
        multiply_by_shuffles({{c[0], c[1], c[2], c[3]}}, {{a[0], a[1], a[2], a[3]}}, {b[0], b[1]});
    for (int i = 0; i < 4; i++)
        c[i] = sum.at[i];
#endif
}

// Two numbers in half precision, rounded; any beyond its range become its largest. And the way
// back.
__device__ inline unsigned to_halves(float2 x) {
    unsigned halves;
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.satfinite.f16x2.f32 %0, %1, %2;" : "=r"(halves) : "f"(x.y), "f"(x.x));
#else
    asm("{.reg .f16 x, y; cvt.rn.f16.f32 x, %1; cvt.rn.f16.f32 y, %2; mov.b32 %0, {x, y};}"
        : "=r"(halves)
        : "f"(fminf(fmaxf(x.x, -65504), 65504)), "f"(fminf(fmaxf(x.y, -65504), 65504)));
#endif
    return halves;
}

__device__ inline float2 from_halves(unsigned halves) {
    float2 x;
    asm("{.reg .f16 x, y; mov.b32 {x, y}, %2; cvt.f32.f16 %0, x; cvt.f32.f16 %1, y;}"
        : "=f"(x.x), "=f"(x.y)
        : "r"(halves));
    return x;
}

// The same product at twice the depth: each element of a and b is a pair of halves.
__device__ inline void mma(float (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
    for (int i = 0; i < 2; i++)
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
            "{%0,%1,%2,%3};"
            : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
            : "r"(a[2 * i]), "r"(a[2 * i + 1]), "r"(b[i]));
#endif
}

#if HAS_WARPGROUP_MMA
#define WARPGROUP_STEP(a, b, adds)                                                                 \
    "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, "    \
    "%9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, "    \
    "%27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, "   \
    "%45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, "   \
    "%63}, " a ", " b ", " adds ", 1, 1, 1;"
#define FOUR(mode, x) mode((x)[0]), mode((x)[1]), mode((x)[2]), mode((x)[3])
#define SIXTEEN(mode, x)                                                                           \
    FOUR(mode, (x)[0]), FOUR(mode, (x)[1]), FOUR(mode, (x)[2]), FOUR(mode, (x)[3])

// c = (a[0] + a[2]) b0 + (a[1] + a[3]) b1, in the order of a, for all four warps of the block at
// once. Each a[i] and c[j] lies as for `mma`. b0 and b1 are the rows 0 to 15 and 16 to 31 of 32 x
// 128 halves in shared memory: two slabs of 64 columns, each by rows of 128 bytes from a multiple
// of 1024 on, with piece p of 16 bytes of row k in the place p ^ k % 8.
__device__ inline void warpgroup_mma(float (&c)[16][4], const unsigned *const (&a)[4],
                                     const void *b) {
    constexpr uint64_t SWIZZLED = 1ULL << 62, EIGHT_ROWS = 1024 / 16, SLAB = 4 * EIGHT_ROWS;
    const uint64_t b0 =
        SWIZZLED | EIGHT_ROWS << 32 | SLAB << 16 | (uint32_t)__cvta_generic_to_shared(b) / 16;
    // clang-format off
    asm volatile("wgmma.fence.sync.aligned;"
                 WARPGROUP_STEP("{%64, %65, %66, %67}", "%80", "0")
                 WARPGROUP_STEP("{%68, %69, %70, %71}", "%81", "1")
                 WARPGROUP_STEP("{%72, %73, %74, %75}", "%80", "1")
                 WARPGROUP_STEP("{%76, %77, %78, %79}", "%81", "1")
                 "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                 : SIXTEEN("=f", c), SIXTEEN("=f", c + 4), SIXTEEN("=f", c + 8), SIXTEEN("=f", c + 12)
                 : SIXTEEN("r", a), "l"(b0), "l"(b0 + 2 * EIGHT_ROWS)
                 : "memory");
    // clang-format on
}
#endif

// Lets warpgroup_mma, after the next barrier, see what this thread has put in shared memory.
__device__ inline void show_to_warpgroup() {
#if HAS_WARPGROUP_MMA
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

// Starts to copy 16 aligned bytes from global to shared memory, past the L1 cache; or zeros, if not
// `wanted`, without reading.
__device__ inline void copy_async(void *to, const void *from, bool wanted) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                     (unsigned)__cvta_generic_to_shared(to)),
                 "l"(from), "r"(wanted ? 16 : 0)
                 : "memory");
#else
    *(int4 *)to = wanted ? __ldcg((const int4 *)from) : int4{};
#endif
}

// The same for one item, which may pass the L1 cache: only for what an earlier kernel wrote.
template <class T>
__device__ inline void copy_earlier(T *to, const T *from, bool wanted) {
#if __CUDA_ARCH__ >= 800
    if (sizeof(T) == 16)
        return copy_async(to, from, wanted);
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(
                     (unsigned)__cvta_generic_to_shared(to)),
                 "l"(from), "n"(sizeof(T)), "r"(wanted ? (int)sizeof(T) : 0)
                 : "memory");
#else
    *to = wanted ? *from : T{};
#endif
}

// Closes the thread's current group of copies.
__device__ inline void commit_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits until at most PENDING of the thread's groups are under way.
template <int PENDING>
__device__ inline void await_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
}

__device__ inline unsigned warp_max(unsigned x) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0U, x);
#else
    for (int distance = 16; distance > 0; distance /= 2)
        x = max(x, __shfl_xor_sync(~0U, x, distance));
    return x;
#endif
}

// 1 / x to within a unit in the last place, for normal x: a short chain without branches.
__device__ inline double reciprocal(double x) {
    double y;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    const double error = fma(-x, y, 1.0); // about 2^-20
    return fma(y, fma(error, error, error), y);
}

// Flags between blocks. A barrier before the release, and one after the acquire, extend the order
// to the whole block.
__device__ inline int32_t load_acquire(const int32_t *flag) {
    int32_t value;
    asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory");
    return value;
}

__device__ inline void store_release(int32_t *flag, int32_t value) {
    asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(flag), "r"(value) : "memory");
}

// Adds with both orders, and returns the earlier value.
__device__ inline int32_t add_ordered(int32_t *flag, int32_t value) {
    int32_t earlier;
    asm volatile("atom.acq_rel.gpu.global.add.s32 %0, [%1], %2;"
                 : "=r"(earlier)
                 : "l"(flag), "r"(value)
                 : "memory");
    return earlier;
}

// Spins until the flag is at least `least`, and returns it. Only a lower ticket may be awaited.
__device__ inline int32_t await_flag(const int32_t *flag, int32_t least) {
    int32_t value;
    while ((value = load_acquire(flag)) < least) {
    }
    return value;
}

// Two doubles that other blocks poll; each is atomic on its own.
__device__ inline double2 load_relaxed(const double2 *from) {
    double2 v;
    asm volatile("ld.relaxed.gpu.global.v2.f64 {%0,%1}, [%2];"
                 : "=d"(v.x), "=d"(v.y)
                 : "l"(from)
                 : "memory");
    return v;
}

__device__ inline void store_relaxed(double2 *to, double2 v) {
    asm volatile("st.relaxed.gpu.global.v2.f64 [%0], {%1,%2};" ::"l"(to), "d"(v.x), "d"(v.y)
                 : "memory");
}

// Asks for the 32-byte sector to be brought into the L2 cache.
__device__ inline void prefetch(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}
