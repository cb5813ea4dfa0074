// The GPU moves pinned memory seven times as fast as pageable memory, but pinning is slow. So data
// passes through a small pinned ring: the host's threads work on one slot while the GPU moves
// another.
#include "transfer.cuh"

#include "backend/host.h"
#include "backend/portable.h"

// Pinning a MiB takes 0.4 ms, and each slot's worth 10 microseconds of calls. So a ring starts with
// narrow slots, and gets wide ones once it has moved enough to repay them.
constexpr size_t NARROW_SLOT = 512 << 10, WIDE_SLOT = 4 << 20, REPAID_BYTES = 512 << 20;

void open_ring(backend *on) {
    pinned_ring &ring = cuda_of(on)->ring;
    for (cudaEvent_t &event : ring.drained)
        succeeded(on, cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    ring.slot_bytes = NARROW_SLOT;
    ring.memory = (char *)map_pinned(on->gpu, ring.SLOTS * ring.slot_bytes);
    ring.is_mapped = ring.memory != nullptr;
    if (!ring.is_mapped)
        succeeded(on, cudaMallocHost((void **)&ring.memory, ring.SLOTS * ring.slot_bytes));
}

void close_ring(backend *on) {
    pinned_ring &ring = cuda_of(on)->ring;
    for (cudaEvent_t event : ring.drained)
        if (event)
            cudaEventDestroy(event);
    if (ring.is_mapped)
        unmap_pinned(ring.memory, ring.SLOTS * ring.slot_bytes);
    else if (ring.memory)
        cudaFreeHost(ring.memory);
}

static const pinned_ring &ring_for(backend *on, size_t bytes) {
    pinned_ring &ring = cuda_of(on)->ring;
    const bool is_due = ring.moved < REPAID_BYTES && ring.moved + bytes >= REPAID_BYTES;
    ring.moved += bytes;
    if (is_due && ring.is_mapped && succeeded(on, cudaStreamSynchronize(cuda_of(on)->stream)))
        if (void *wide = map_pinned(on->gpu, ring.SLOTS * WIDE_SLOT)) {
            unmap_pinned(ring.memory, ring.SLOTS * ring.slot_bytes);
            ring.memory = (char *)wide;
            ring.slot_bytes = WIDE_SLOT;
        }
    return ring;
}

// Room that no queued copy uses. Small transfers share a slot, so they seldom wait.
static char *reserve(backend *on, size_t bytes) {
    pinned_ring &ring = cuda_of(on)->ring;
    if (ring.used + bytes > ring.slot_bytes) {
        succeeded(on, cudaEventRecord(ring.drained[ring.slot], cuda_of(on)->stream));
        ring.slot = (ring.slot + 1) % ring.SLOTS;
        ring.used = 0;
        succeeded(on, cudaEventSynchronize(ring.drained[ring.slot]));
    }
    char *room = ring.memory + ring.slot * ring.slot_bytes + ring.used;
    ring.used += ROUND_UP(bytes, 256);
    return room;
}

void cuda_upload(backend *on, void *to, const void *host, size_t bytes) {
    const pinned_ring &ring = ring_for(on, bytes);
    for (size_t at = 0; at < bytes && !failed(on); at += ring.slot_bytes) {
        const size_t piece = MIN(bytes - at, ring.slot_bytes);
        char *room = reserve(on, piece);
        host_send(on->threads, room, (const char *)host + at, piece);
        succeeded(on, cudaMemcpyAsync((char *)to + at, room, piece, cudaMemcpyHostToDevice,
                                      cuda_of(on)->stream));
    }
}

// Queues the download of a slot's worth, at most, into the ring.
static const char *fetch(backend *on, const char *from, size_t bytes) {
    bytes = MIN(bytes, cuda_of(on)->ring.slot_bytes);
    char *room = reserve(on, bytes);
    succeeded(on, cudaMemcpyAsync(room, from, bytes, cudaMemcpyDeviceToHost, cuda_of(on)->stream));
    return room;
}

void cuda_download(backend *on, void *host, const void *from, size_t bytes) {
    const pinned_ring &ring = ring_for(on, bytes);
    const char *room = fetch(on, (const char *)from, bytes);
    size_t at = 0;
    for (; bytes - at > ring.slot_bytes; at += ring.slot_bytes) {
        const cudaEvent_t arrived = ring.drained[ring.slot]; // recorded as the next fetch moves on
        const char *next =
            fetch(on, (const char *)from + at + ring.slot_bytes, bytes - at - ring.slot_bytes);
        if (!succeeded(on, cudaEventSynchronize(arrived)))
            return;
        host_copy(on->threads, (char *)host + at, room, ring.slot_bytes);
        room = next;
    }
    if (succeeded(on, cudaStreamSynchronize(cuda_of(on)->stream)))
        host_copy(on->threads, (char *)host + at, room, bytes - at);
}

// Makes a device current while it lives.
struct device_guard {
    void *const outer = current_context();
    const int inner;
    device_guard(backend *on, int device) : inner(device) {
        succeeded(on, cudaSetDevice(inner));
    }
    ~device_guard() {
        restore_context(outer);
    }
};

// Makes `stream` wait for what the caller has queued on the device that holds its array.
static void await_caller(backend *on, int device, cudaStream_t stream) {
    if (stream == on->caller_stream)
        return;
    const device_guard guard(on, device);
    order_streams(on, (cudaStream_t)on->caller_stream, stream);
}

bool cuda_borrow(backend *on, const void *caller) {
    const int device = on->gpu;
    if ((uintptr_t)caller % 16 || device_of(caller) != device) // kernels load 16 bytes at once
        return false;
    await_caller(on, device, cuda_of(on)->stream);
    return true;
}

static void copy_columns(backend *on, const column_copy &c, cudaStream_t stream) {
    if (c.columns > 1 && MAX(c.to_stride, c.from_stride) <= INT32_MAX) { // the limit on a pitch
        succeeded(on, cudaMemcpy2DAsync(c.to, c.to_stride, c.from, c.from_stride, c.bytes,
                                        c.columns, cudaMemcpyDefault, stream));
        return;
    }
    for (int64_t k = 0; k < c.columns && !failed(on); k++)
        succeeded(on, cudaMemcpyAsync((char *)c.to + k * c.to_stride,
                                      (const char *)c.from + k * c.from_stride, c.bytes,
                                      cudaMemcpyDefault, stream));
}

// Of the two sides of a copy, the device that is not `ours`, if there is one.
static int callers_device(const column_copy *copy, int ours) {
    const int device = device_of(copy->from);
    return device != ours ? device : device_of(copy->to);
}

void cuda_exchange(backend *on, const column_copy *copy) {
    await_caller(on, callers_device(copy, on->gpu), cuda_of(on)->stream);
    if (!failed(on))
        copy_columns(on, *copy, cuda_of(on)->stream);
}

void exchange_with_gpu(backend *on, const column_copy *copy) {
    const device_guard guard(on, callers_device(copy, -1));
    cudaStream_t stream;
    if (!succeeded(on, cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)))
        return;
    await_caller(on, guard.inner, stream);
    if (!failed(on))
        copy_columns(on, *copy, stream);
    succeeded(on, cudaStreamSynchronize(stream));
    cudaStreamDestroy(stream);
}

bool on_gpu(const void *array) {
    return device_of(array) >= 0;
}
