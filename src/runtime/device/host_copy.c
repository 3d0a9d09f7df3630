/* Copies with streaming stores, which spare reading the destination. memcpy uses them only for far
 * longer runs than a tile's column. Other processors than x86's copy plainly, and do not flush. */
#include "host_copy.h"

#include <stdatomic.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#include <x86intrin.h>

enum { LINE = 64, FURTHEST_PREFETCH = 32768 };

__attribute__((target("avx2"))) static void stream_lines(char *to, const char *from, int64_t bytes,
                                                         int64_t ahead)
{
    for (int64_t i = 0; i < bytes; i += LINE) {
        /* The hardware's prefetcher stops at each page, and cannot guess the next column. */
        _mm_prefetch(from + i + ahead, _MM_HINT_T1);
        for (int64_t half = i; half < i + LINE; half += LINE / 2)
            _mm256_stream_si256((__m256i *)(to + half),
                                _mm256_loadu_si256((const __m256i *)(from + half)));
    }
}

/* A whole line at a store is a tenth faster. */
__attribute__((target("avx512f"))) static void stream_whole_lines(char *to, const char *from,
                                                                  int64_t bytes, int64_t ahead)
{
    for (int64_t i = 0; i < bytes; i += LINE) {
        _mm_prefetch(from + i + ahead, _MM_HINT_T1);
        _mm512_stream_si512((__m512i *)(to + i), _mm512_loadu_si512(from + i));
    }
}

void host_copy(char *to, const char *from, int64_t bytes, int64_t next_run)
{
    int64_t head = (int64_t)(-(uintptr_t)to % LINE), body = (bytes - head) / LINE * LINE;
    if (body < 4L * LINE || !__builtin_cpu_supports("avx2")) {
        memcpy(to, from, bytes);
        return;
    }
    memcpy(to, from, head);
    (__builtin_cpu_supports("avx512f") ? stream_whole_lines : stream_lines)(
        to + head, from + head, body, bytes <= FURTHEST_PREFETCH ? next_run : FURTHEST_PREFETCH);
    memcpy(to + head + body, from + head + body, bytes - head - body);
}

bool host_can_flush(void)
{
    enum { EXTENDED_FEATURES = 7 };
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid_count(EXTENDED_FEATURES, 0, &eax, &ebx, &ecx, &edx) &&
           (ebx & bit_CLFLUSHOPT);
}

__attribute__((target("clflushopt"))) void host_flush(char *start, int64_t bytes)
{
    for (int64_t i = -(int64_t)((uintptr_t)start % LINE); i < bytes; i += LINE)
        _mm_clflushopt(start + i);
}

void host_copy_fence(void)
{
    _mm_sfence();
}
#else
void host_copy(char *to, const char *from, int64_t bytes, int64_t next_run)
{
    (void)next_run;
    memcpy(to, from, bytes);
}

bool host_can_flush(void)
{
    return false;
}

void host_flush(char *start, int64_t bytes)
{
    (void)start, (void)bytes;
}

void host_copy_fence(void)
{
    atomic_thread_fence(memory_order_seq_cst);
}
#endif
