// Each thread's asynchronous copies that are under way.
#include "shim.h"

#include <cstring>
#include <vector>

namespace shim {
namespace {

struct copy {
    void *to;
    size_t bytes, group;
    char data[16];
};

struct {
    std::vector<copy> copies;
    size_t open_group;
} queue_of[MOST_THREADS];

} // namespace

void start_copy(void *to, const void *from, size_t bytes) {
    if (((uintptr_t)to | (uintptr_t)from) % bytes)
        stop("an asynchronous copy is not aligned");
    auto &queue = queue_of[threadIdx.x];
    copy started = {to, bytes, queue.open_group, {}};
    if (from)
        memcpy(started.data, from, bytes);
    queue.copies.push_back(started);
    spoil(to, bytes);
}

void commit_copies() {
    queue_of[threadIdx.x].open_group++;
}

void await_copies(size_t pending_groups) {
    auto &[copies, open_group] = queue_of[threadIdx.x];
    auto next = copies.begin();
    for (; next != copies.end() && next->group + pending_groups < open_group; ++next)
        memcpy(next->to, next->data, next->bytes);
    copies.erase(copies.begin(), next);
}

void drop_copies() {
    queue_of[threadIdx.x].copies.clear();
}

} // namespace shim
