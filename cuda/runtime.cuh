// The CUDA back end's state, and the one place that launches kernels.
#pragma once
#include "backend/backend.h"

#include <cuda_runtime.h>

// Pinned host memory through which all uploads and downloads pass; see transfer.cu.
struct pinned_ring {
    enum { SLOTS = 4 };
    char *memory;
    size_t slot_bytes, moved;
    bool is_mapped; // it comes from map_pinned
    cudaEvent_t drained[SLOTS];
    int slot;    // the one in use
    size_t used; // bytes of it
};

// The shared memory of a block: on the oldest GPUs, for complex fronts, and for wide tiles.
enum {
    LEAST_SHARED_BYTES = 64 << 10,
    COMPLEX_SHARED_BYTES = 96 << 10,
    WIDE_SHARED_BYTES = 128 << 10
};

struct cuda_backend {
    backend base;
    void *caller_context;
    cudaStream_t stream, own_stream; // the first is the one in use
    cudaStream_t side_stream;        // for offloads, once there are any
    cudaMemPool_t pool;
    int64_t kept_limit; // the back end's limit, as the pool knows it
    pinned_ring ring;
    int multiprocessors;
    int shared_limit; // the most dynamic shared memory a block can have
};

inline cuda_backend *cuda_of(backend *on) {
    return reinterpret_cast<cuda_backend *>(on);
}

// Records a CUDA error as the back end's failure, and returns whether there was none.
bool succeeded(backend *on, cudaError_t result);

// These start neither the driver nor a context; cudaSetDevice would, even to go back to a device.
int device_of(const void *array); // -1 for the host
int current_device();
void *current_context();
void restore_context(void *context);

// Pinned host memory in multiples of 2 MiB, or null where the driver cannot map any. Unlike
// cudaFreeHost, unmapping does not wait for the work of every stream.
void *map_pinned(int device, size_t bytes);
void unmap_pinned(void *memory, size_t bytes);

// Makes later work on one stream wait for what is queued on another.
void order_streams(backend *on, cudaStream_t first, cudaStream_t then);

// Lifts a kernel's limit on dynamic shared memory to what the device has. The limit belongs to the
// process, so every handle sets the same value. Like `launch`, this is static, because a kernel is
// known only to the copy of the CUDA runtime that is linked with it.
static inline void allow_shared_memory(backend *on, const void *kernel) {
    cudaFuncAttributes has;
    if (!succeeded(on, cudaFuncGetAttributes(&has, kernel)))
        return;
    const int most = cuda_of(on)->shared_limit - (int)has.sharedSizeBytes;
    if (has.maxDynamicSharedSizeBytes < most)
        succeeded(on,
                  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
}

struct launch_shape {
    int64_t blocks;
    int threads;
    size_t shared_bytes;
};

// Queues a kernel on the back end's stream, unless it has failed or there are no blocks.
template <typename... Parameters, typename... Arguments>
static void launch(backend *on, void (*kernel)(Parameters...), launch_shape shape,
                   Arguments... arguments) {
    if (failed(on) || shape.blocks <= 0)
        return;
    if (shape.shared_bytes > (size_t)cuda_of(on)->shared_limit)
        return (void)fail(on->error, MFS_DEVICE_ERROR,
                          "the %s has too little shared memory for complex fronts", on->device);
    if (shape.shared_bytes > 32768)
        allow_shared_memory(on, (const void *)kernel);
    cudaLaunchConfig_t config = {};
    config.gridDim = dim3(shape.blocks > INT32_MAX ? 0 : (unsigned)shape.blocks); // 0 is refused
    config.blockDim = dim3(shape.threads);
    config.dynamicSmemBytes = shape.shared_bytes;
    config.stream = cuda_of(on)->stream;
    succeeded(on, cudaLaunchKernelEx(&config, kernel, arguments...));
}
