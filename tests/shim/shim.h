// The shim runs CUDA kernels on the CPU: blocks one after another, and each thread of a block as a
// fiber that runs until it must wait. It finds errors of logic and addressing, but not races.
#pragma once
#include <cstddef>
#include <cstdint>

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned width = 1) : x(width), y(1), z(1) {}
};

// Only one kernel runs at a time. Grids and blocks have one dimension.
extern dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace shim {

enum { WARP = 32, MOST_THREADS = 1024, SHARED_LIMIT = 227 << 10 };

[[noreturn]] void stop(const char *why);

struct kernel_call {
    void (*run)(const void *arguments);
    const void *arguments;
    size_t argument_bytes;
};
void run_grid(unsigned blocks, unsigned threads, size_t shared_bytes, kernel_call call);
void *dynamic_shared_memory();

// Waits for the block's running threads, and counts them and their votes.
struct tally {
    int threads, votes;
};
tally barrier(bool vote);

// Waits for the mask's running lanes. Each brings a record; the last to come combines them all.
// Lanes that take no part have null records.
using combiner = void(void *const *records);
void meet(unsigned mask, void *record, combiner *combine);

// Lets the block's other threads run while this one polls; `progress` says that polling has paid.
void pause();
void progress();

// An asynchronous copy spoils its destination at once, and lands only when awaited.
void start_copy(void *to, const void *from, size_t bytes);
void commit_copies();
void await_copies(size_t pending_groups);
void drop_copies();

// Fills memory with a pattern that is NaN as a double, and far out of range as an index.
void spoil(void *memory, size_t bytes);

bool is_device_memory(const void *address);

// The host's touch on the start of a device array is an error, except while one of these lives.
// They also take turns among host threads.
struct device_access {
    device_access();
    ~device_access();
};

// Likewise a kernel's touch on the start of a host array that its arguments point to.
void hide_host_arrays(const void *arguments, size_t bytes, bool hidden);

} // namespace shim
