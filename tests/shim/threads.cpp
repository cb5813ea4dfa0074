// The threads of one block. A fiber runs thread after thread until one has to wait, so a kernel
// without barriers needs a single fiber.
#include "shim.h"

#include <boost/context/detail/fcontext.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>

dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace shim {
namespace {
namespace context = boost::context::detail;

enum { STACK_BYTES = 256 << 10, GUARD_BYTES = 64 << 10, MOST_PAUSES = 1 << 20 };

struct fiber {
    context::fcontext_t resume;
    const void *stack;
    size_t stack_bytes;
};

struct warp {
    unsigned running, waiting;
    unsigned mask[WARP];
    void *record[WARP];
    combiner *combine[WARP];
};

fiber fibers[MOST_THREADS], launcher, *current = &launcher, *previous;
fiber *idle[MOST_THREADS], *fiber_of[MOST_THREADS];
int fibers_made, idle_count;

struct {
    kernel_call call;
    void *shared;
    bool backwards; // every other block starts its threads in reverse, to expose reliance on order
    unsigned started, running, pauses;
    unsigned ready[MOST_THREADS], ready_begin, ready_end; // a circular queue
    unsigned at_barrier[MOST_THREADS];
    tally arriving;
    tally released[MOST_THREADS];
    warp warps[MOST_THREADS / WARP];
} block;

void arrive(context::transfer_t from, void *fake_stack) {
    previous->resume = from.fctx;
    __sanitizer_finish_switch_fiber(fake_stack, &previous->stack, &previous->stack_bytes);
}

void switch_to(fiber *next) {
    if (next == current)
        return;
    void *fake_stack = nullptr;
    __sanitizer_start_switch_fiber(&fake_stack, next->stack, next->stack_bytes);
    previous = current;
    current = next;
    const context::transfer_t from = context::jump_fcontext(next->resume, nullptr);
    arrive(from, fake_stack);
}

void work(context::transfer_t from);

fiber *idle_fiber() {
    if (idle_count)
        return idle[--idle_count];
    char *stack = (char *)mmap(nullptr, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, GUARD_BYTES, PROT_NONE))
        stop("no memory for a stack");
    stack += GUARD_BYTES;
    fibers[fibers_made] = {context::make_fcontext(stack + STACK_BYTES, STACK_BYTES, work), stack,
                           STACK_BYTES};
    return &fibers[fibers_made++];
}

// Released threads go first, so that few fibers are live; polling ones go last.
void wake(unsigned thread) {
    block.ready[--block.ready_begin % MOST_THREADS] = thread;
}

bool any_ready() {
    return block.ready_begin != block.ready_end;
}

// Leaves the current fiber for a thread that can run, or for the launcher if all have finished.
void run_another(bool polling = false) {
    if (block.started < blockDim.x && (polling || !any_ready())) {
        switch_to(idle_fiber());
    } else if (any_ready()) {
        threadIdx.x = block.ready[block.ready_begin++ % MOST_THREADS];
        switch_to(fiber_of[threadIdx.x]);
    } else if (block.running) {
        stop("deadlock: threads wait at different barriers");
    } else {
        switch_to(&launcher);
    }
}

void try_barrier() {
    if (block.arriving.threads < (int)block.running)
        return;
    for (int k = block.arriving.threads; k--;) {
        block.released[block.at_barrier[k]] = block.arriving;
        wake(block.at_barrier[k]);
    }
    block.arriving = {};
}

void try_meeting(unsigned first_thread, int lane) {
    warp &w = block.warps[first_thread / WARP];
    const unsigned lanes = w.mask[lane] & w.running;
    if (lanes & ~w.waiting)
        return;
    void *records[WARP] = {};
    for (unsigned rest = lanes; rest; rest &= rest - 1) {
        const int k = __builtin_ctz(rest);
        if (w.mask[k] != w.mask[lane] || w.combine[k] != w.combine[lane])
            return; // that lane is in another meeting first
        records[k] = w.record[k];
    }
    w.combine[lane](records);
    w.waiting &= ~lanes;
    for (int k = 0; k < WARP; k++)
        if (const int next = block.backwards ? k : WARP - 1 - k; lanes >> next & 1)
            wake(first_thread + next);
}

// Barriers and meetings do not wait for a thread that has finished.
void finish_thread() {
    warp &w = block.warps[threadIdx.x / WARP];
    block.running--;
    w.running &= ~(1U << threadIdx.x % WARP);
    drop_copies();
    progress();
    try_barrier();
    for (unsigned rest = w.waiting; rest; rest &= (rest - 1) & w.waiting)
        try_meeting(threadIdx.x / WARP * WARP, __builtin_ctz(rest));
}

void work(context::transfer_t from) {
    arrive(from, nullptr);
    for (;;) {
        const unsigned k = block.started++;
        threadIdx.x = block.backwards ? blockDim.x - 1 - k : k;
        fiber_of[threadIdx.x] = current;
        block.call.run(block.call.arguments);
        finish_thread();
        idle[idle_count++] = current;
        run_another();
    }
}

void run_block() {
    block.backwards = !block.backwards;
    block.started = 0;
    block.running = blockDim.x;
    for (unsigned first = 0; first < blockDim.x; first += WARP)
        block.warps[first / WARP].running =
            blockDim.x - first >= WARP ? ~0U : (1U << (blockDim.x - first)) - 1;
    run_another();
}

} // namespace

void stop(const char *why) {
    fprintf(stderr, "shim: %s (block %u, thread %u)\n", why, blockIdx.x, threadIdx.x);
    __sanitizer_print_stack_trace();
    _Exit(EXIT_FAILURE);
}

void run_grid(unsigned blocks, unsigned threads, size_t shared_bytes, kernel_call call) {
    const device_access access;
    hide_host_arrays(call.arguments, call.argument_bytes, true);
    gridDim = blocks;
    blockDim = threads;
    threadIdx.y = threadIdx.z = blockIdx.y = blockIdx.z = 0;
    block.call = call;
    block.shared = operator new(shared_bytes, std::align_val_t(1024));
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++) {
        spoil(block.shared, shared_bytes);
        run_block();
    }
    operator delete(block.shared, std::align_val_t(1024));
    hide_host_arrays(call.arguments, call.argument_bytes, false);
}

void *dynamic_shared_memory() {
    return block.shared;
}

tally barrier(bool vote) {
    block.at_barrier[block.arriving.threads++] = threadIdx.x;
    block.arriving.votes += vote;
    try_barrier();
    run_another();
    return block.released[threadIdx.x];
}

void meet(unsigned mask, void *record, combiner *combine) {
    warp &w = block.warps[threadIdx.x / WARP];
    const unsigned lane = threadIdx.x % WARP;
    if (!(mask >> lane & 1))
        stop("a lane is missing from its own mask");
    w.mask[lane] = mask;
    w.record[lane] = record;
    w.combine[lane] = combine;
    w.waiting |= 1U << lane;
    try_meeting(threadIdx.x - lane, (int)lane);
    run_another();
}

void pause() {
    if (++block.pauses > MOST_PAUSES)
        stop("deadlock: a thread waits for what no earlier block has done");
    block.ready[block.ready_end++ % MOST_THREADS] = threadIdx.x;
    run_another(true);
}

void progress() {
    block.pauses = 0;
}

} // namespace shim
