/* Copies with streaming stores, which spare reading the destination. memcpy uses them only for far
 * longer runs than a tile's column. Other processors than x86's copy plainly, and do not flush. */
#include "host_copy.h"

#include "runtime/base/base.h"

#include <stdatomic.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#include <x86intrin.h>

enum { LINE = 64 };

typedef void line_copier(char *to, const char *from);

__attribute__((target("avx2"))) static inline void copy_halves(char *to, const char *from)
{
    for (int half = 0; half < LINE; half += LINE / 2)
        _mm256_stream_si256((__m256i *)(to + half),
                            _mm256_loadu_si256((const __m256i *)(from + half)));
}

/* A whole line at a store is a tenth faster. */
__attribute__((target("avx512f"))) static inline void copy_whole(char *to, const char *from)
{
    _mm512_stream_si512((__m512i *)to, _mm512_loadu_si512(from));
}

/* The hardware's prefetcher follows each page by itself, and cannot guess the next column. */
__attribute__((always_inline)) static inline void copy_lines(line_copier *copy, char *to,
                                                             const char *from, int64_t bytes,
                                                             int64_t next_run, bool is_split)
{
    const int64_t parts = is_split ? 4 : 1, part = bytes / parts / LINE * LINE;
    const int64_t lead = smaller(part, is_split ? 1024 : 32768), end = parts * part;
    for (int64_t i = 0; i < part; i += LINE) {
        const int64_t ahead = i + lead < part ? lead : lead - part + next_run;
        for (int64_t at = i; at < end; at += part) {
            _mm_prefetch(from + at + ahead, _MM_HINT_T1);
            copy(to + at, from + at);
        }
    }
    for (int64_t at = end; at < bytes; at += LINE)
        copy(to + at, from + at);
}

__attribute__((target("avx2"))) static void
copy_with_avx2(char *to, const char *from, int64_t bytes, int64_t next_run, bool is_split)
{
    copy_lines(copy_halves, to, from, bytes, next_run, is_split);
}

__attribute__((target("avx512f"))) static void
copy_with_avx512(char *to, const char *from, int64_t bytes, int64_t next_run, bool is_split)
{
    copy_lines(copy_whole, to, from, bytes, next_run, is_split);
}

void host_copy(char *to, const char *from, int64_t bytes, int64_t next_run, bool is_split)
{
    int64_t head = (int64_t)(-(uintptr_t)to % LINE), body = (bytes - head) / LINE * LINE;
    if (body < 4L * LINE || !__builtin_cpu_supports("avx2")) {
        memcpy(to, from, bytes);
        return;
    }
    memcpy(to, from, head);
    (__builtin_cpu_supports("avx512f") ? copy_with_avx512 : copy_with_avx2)(
        to + head, from + head, body, next_run, is_split);
    memcpy(to + head + body, from + head + body, bytes - head - body);
}

/* A Xeon is a quarter faster that way, and an EPYC a sixth slower. */
bool host_gains_by_splitting(void)
{
    return __builtin_cpu_is("intel");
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
void host_copy(char *to, const char *from, int64_t bytes, int64_t next_run, bool is_split)
{
    (void)next_run, (void)is_split;
    memcpy(to, from, bytes);
}

bool host_gains_by_splitting(void)
{
    return false;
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
