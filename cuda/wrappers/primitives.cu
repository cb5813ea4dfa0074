// Scans, selections and sorts through CUB. The test shim has a host version of this file.
#include "backend/primitives.h"
#include "backend/scope.h"
#include "runtime.cuh"

#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

// Up to SHORT_SCAN values, one block beats CUB's two launches and its workspace.
enum { SCAN_THREADS = 512, SCAN_ITEMS = 4, SHORT_SCAN = 4 * SCAN_THREADS * SCAN_ITEMS };

static __global__ void scan_in_block(int64_t *values, int count) {
    using block_scan = cub::BlockScan<int64_t, SCAN_THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ block_scan::TempStorage storage;
    int64_t before = 0;
    for (int base = 0; base <= count; base += SCAN_THREADS * SCAN_ITEMS) {
        const int first = base + (int)threadIdx.x * SCAN_ITEMS;
        int64_t item[SCAN_ITEMS], total;
        for (int i = 0; i < SCAN_ITEMS; i++)
            item[i] = first + i < count ? values[first + i] : 0;
        block_scan(storage).ExclusiveSum(item, item, total);
        for (int i = 0; i < SCAN_ITEMS; i++)
            if (first + i <= count)
                values[first + i] = before + item[i];
        before += total;
        __syncthreads();
    }
}

// CUB wants each call twice: first to learn the size of its workspace.
template <typename Call>
static void with_workspace(backend *on, Call call) {
    scope scratch = {on, nullptr};
    size_t bytes = 0;
    if (!failed(on))
        succeeded(on, call(nullptr, bytes, cuda_of(on)->stream));
    void *workspace = new_array(&scratch, (int64_t)bytes, 1);
    if (!failed(on))
        succeeded(on, call(workspace, bytes, cuda_of(on)->stream));
    close_scope(&scratch);
}

static void scan_values(backend *on, int64_t *values, int64_t count) {
    if (count < SHORT_SCAN) {
        launch(on, scan_in_block, {1, SCAN_THREADS, 0}, values, (int)count);
        return;
    }
    fill_bytes(on, values + count, 0, sizeof *values); // CUB reads it
    with_workspace(on, [&](void *workspace, size_t &bytes, cudaStream_t stream) {
        return cub::DeviceScan::ExclusiveSum(workspace, bytes, values, values, count + 1, stream);
    });
}

static int64_t select_indices(backend *on, const uint8_t *flag, int64_t count, int32_t *indices) {
    scope scratch = {on, nullptr};
    int64_t *found = static_cast<int64_t *>(new_array(&scratch, 1, sizeof(int64_t))), total = 0;
    with_workspace(on, [&](void *workspace, size_t &bytes, cudaStream_t stream) {
        return cub::DeviceSelect::Flagged(workspace, bytes, thrust::counting_iterator<int32_t>(0),
                                          flag, indices, found, count, stream);
    });
    download(on, &total, found, sizeof total);
    close_scope(&scratch);
    return total;
}

template <typename T>
static cub::DoubleBuffer<T> with_spare(scope *owner, T *array, int64_t count) {
    return {array, array ? static_cast<T *>(new_array(owner, count, sizeof(T))) : nullptr};
}

template <typename T>
static void bring_back(backend *on, T *array, cub::DoubleBuffer<T> buffer, int64_t count) {
    if (buffer.Current() != array)
        copy_bytes(on, array, buffer.Current(), count * sizeof(T));
}

static void radix_sort(backend *on, uint64_t *keys, int32_t *values, int64_t count, int bits) {
    scope scratch = {on, nullptr};
    auto key = with_spare(&scratch, keys, count);
    auto value = with_spare(&scratch, values, count);
    with_workspace(on, [&](void *workspace, size_t &bytes, cudaStream_t stream) {
        using radix = cub::DeviceRadixSort;
        return values ? radix::SortPairs(workspace, bytes, key, value, count, 0, bits, stream)
                      : radix::SortKeys(workspace, bytes, key, count, 0, bits, stream);
    });
    bring_back(on, keys, key, count);
    bring_back(on, values, value, count);
    close_scope(&scratch);
}

// A thread passes over 8 vertices in about the time of one round's launches.
extern "C" const struct primitives cuda_primitives = {scan_values, select_indices, radix_sort, 3};
