/* The host's threads and memory. */
#pragma once
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { HUGE_PAGE = 2 << 20 };

/* For a function that does nothing but start tasks. libomp recycles their records, and its Archer
 * of LLVM 14 takes filling one for a race. The tasks themselves are still checked. */
#define STARTS_TASKS __attribute__((no_sanitize("thread")))

/* The number of threads to use when `wanted` are asked for; 0 means OpenMP's default. */
int host_threads(int wanted);

/* Memory aligned to 64 bytes, on huge pages if large, to be given to `free`. NULL if there is none.
 */
void *host_allocate(size_t bytes);

/* What can be had without swapping, or SIZE_MAX where the system does not tell. */
size_t host_spare_bytes(void);

/* memcpy and memset, shared among threads when large. */
void host_copy(int threads, void *to, const void *from, size_t bytes);
void host_fill(int threads, void *to, int byte, size_t bytes);

/* As host_copy, to a place aligned to 16 bytes that a GPU reads next. That is a third faster if the
 * bytes lie in no core's cache. */
void host_send(int threads, void *to, const void *from, size_t bytes);

#ifdef __cplusplus
}
#endif
