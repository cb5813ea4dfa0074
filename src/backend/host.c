#include "backend/host.h"
#include "backend/portable.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    CACHE_LINE = 64,
    SERIAL_BYTES = 256 << 10, /* less is moved before other threads have woken */
    SLICE = 32 << 10,
};

int host_threads(int wanted) {
    return wanted > 0 ? wanted : omp_get_max_threads();
}

void *host_allocate(size_t bytes) {
    const bool large = bytes >= HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, large ? HUGE_PAGE : CACHE_LINE, bytes))
        return NULL;
    if (large)
        (void)madvise(memory, bytes, MADV_HUGEPAGE); /* only advice */
    return memory;
}

size_t host_spare_bytes(void) {
    static const char key[] = "MemAvailable:";
    size_t bytes = SIZE_MAX;
    FILE *info = fopen("/proc/meminfo", "re");
    if (!info)
        return bytes;
    for (char line[256]; fgets(line, sizeof line, info);)
        if (strncmp(line, key, sizeof key - 1) == 0)
            bytes = strtoull(line + sizeof key - 1, NULL, 10) << 10;
    (void)fclose(info);
    return bytes;
}

typedef void *copier(void *to, const void *from, size_t bytes);

static void copy_in_slices(int threads, copier *copy, void *to, const void *from, size_t bytes) {
    if (bytes < SERIAL_BYTES) {
        memcpy(to, from, bytes);
        return;
    }
#pragma omp parallel for num_threads(threads)
    for (size_t at = 0; at < bytes; at += SLICE)
        copy((char *)to + at, (const char *)from + at, MIN(bytes - at, (size_t)SLICE));
}

static void *copy_past_caches(void *to, const void *from, size_t bytes) {
    size_t at = 0;
#ifdef __SSE2__
    for (; at + sizeof(__m128i) <= bytes; at += sizeof(__m128i))
        _mm_stream_si128((__m128i *)((char *)to + at),
                         _mm_loadu_si128((const __m128i *)((const char *)from + at)));
    _mm_sfence();
#endif
    return memcpy((char *)to + at, (const char *)from + at, bytes - at);
}

void host_copy(int threads, void *to, const void *from, size_t bytes) {
    copy_in_slices(threads, memcpy, to, from, bytes);
}

void host_send(int threads, void *to, const void *from, size_t bytes) {
    copy_in_slices(threads, copy_past_caches, to, from, bytes);
}

void host_fill(int threads, void *to, int byte, size_t bytes) {
    if (bytes < SERIAL_BYTES) {
        memset(to, byte, bytes);
        return;
    }
#pragma omp parallel for num_threads(threads)
    for (size_t at = 0; at < bytes; at += SLICE)
        memset((char *)to + at, byte, MIN(bytes - at, (size_t)SLICE));
}
