/* What goes with each copy of OpenBLAS: its threads, and the drivers that can use them. */
#include "openblas_copy.h"

#include "runtime/types.h"

#include <pthread.h>
#include <stdlib.h>

#ifndef OPENBLAS_COPY
#define OPENBLAS_COPY openblas_for_tiles
#endif

enum { MAX_THREADS = 64 }; /* the least that distributions build it for */

extern int blas_cpu_number, blas_num_threads;
int blas_thread_init(void);
int blas_thread_shutdown_(void);

/* OpenBLAS's own constructor starts a thread for each core unless these are set already. */
__attribute__((constructor(101))) static void keep_openblas_single_threaded(void)
{
    blas_cpu_number = blas_num_threads = 1;
}

/* OpenBLAS's would print. The routine's info says the same. */
void xerbla_(const char *routine, const int *position, size_t routine_length)
{
    (void)routine, (void)position, (void)routine_length;
}

/* OpenBLAS ends its threads at a fork, even in the middle of a call, so a fork waits for this. */
static pthread_mutex_t team_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_team(void)
{
    pthread_mutex_lock(&team_lock);
}

static void unlock_team(void)
{
    pthread_mutex_unlock(&team_lock);
}

static void watch_forks(void)
{
    pthread_atfork(lock_team, unlock_team, unlock_team);
}

static void start_team(int cores)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (cores == 1)
        return;
    pthread_once(&once, watch_forks);
    lock_team();
    blas_thread_shutdown_(); /* at first it counts as started, with no thread */
    blas_cpu_number = blas_num_threads = (int)smaller(cores, MAX_THREADS);
    blas_thread_init();
}

/* Idle threads of OpenBLAS's would spin. */
static void end_team(int cores)
{
    if (cores == 1)
        return;
    blas_thread_shutdown_();
    blas_cpu_number = blas_num_threads = 1;
    unlock_team();
}

/* The real and the complex routines differ in their workspace, but every argument is a pointer, up
 * to the lengths of the strings. */
typedef void driver(const char *job, ...);
driver ssyevd_, dsyevd_, cheevd_, zheevd_, sgesdd_, dgesdd_, cgesdd_, zgesdd_;

#define INT(value) (&(const int){(int)(value)})

/* LAPACK's documented least sizes, and room to work in blocks. Its own queries round them in FP32.
 */
struct workspace {
    int64_t length, real_length, integer_length;
    void *numbers, *reals, *integers;
};

static bool allocate(struct workspace *work, yoke_type type, int64_t order)
{
    work->length += 128 * order + 8192;
    work->numbers = malloc(work->length * element_bytes(type));
    work->reals = malloc(larger(1, work->real_length) * element_bytes(real_type(type)));
    work->integers = malloc(work->integer_length * sizeof(int));
    return work->numbers && work->reals && work->integers;
}

static void release(struct workspace *work)
{
    free(work->numbers);
    free(work->reals);
    free(work->integers);
}

static bool syev(const struct kernel_call *call)
{
    const struct block *a = &call->c;
    const char *job = call->with.vectors ? "V" : "N";
    const char *uplo = call->with.part == YOKE_LOWER ? "L" : "U";
    int64_t n = a->rows, square = call->with.vectors ? n * n : 0, reals = 1 + 6 * n + 2 * square;
    struct workspace work = {is_complex(a->type) ? 2 * n + square : reals,
                             is_complex(a->type) ? reals : 0, .integer_length = 3 + 5 * n};
    bool allocated = allocate(&work, a->type, n);
    start_team(call->cores);
    if (allocated && is_complex(a->type))
        (is_single(a->type) ? cheevd_ : zheevd_)(
            job, uplo, INT(n), a->data, INT(a->ld), call->d.data, work.numbers, INT(work.length),
            work.reals, INT(work.real_length), work.integers, INT(work.integer_length),
            &call->verdict->info, (size_t)1, (size_t)1);
    else if (allocated)
        (is_single(a->type) ? ssyevd_ : dsyevd_)(
            job, uplo, INT(n), a->data, INT(a->ld), call->d.data, work.numbers, INT(work.length),
            work.integers, INT(work.integer_length), &call->verdict->info, (size_t)1, (size_t)1);
    end_team(call->cores);
    release(&work);
    return allocated;
}

static bool gesvd(const struct kernel_call *call)
{
    const struct block *a = &call->a, *u = &call->d, *vt = &call->e;
    const char *job = u->data ? "S" : "N";
    int64_t n = a->rows, square = u->data ? n * n : 0;
    struct workspace work = {(is_complex(a->type) ? 1 : 4) * square + 10 * n,
                             is_complex(a->type) ? 5 * square + 7 * n : 0, .integer_length = 8 * n};
    bool allocated = allocate(&work, a->type, n);
    start_team(call->cores);
    if (allocated && is_complex(a->type))
        (is_single(a->type) ? cgesdd_ : zgesdd_)(
            job, INT(n), INT(n), a->data, INT(a->ld), call->c.data, u->data, INT(larger(1, u->ld)),
            vt->data, INT(larger(1, vt->ld)), work.numbers, INT(work.length), work.reals,
            work.integers, &call->verdict->info, (size_t)1);
    else if (allocated)
        (is_single(a->type) ? sgesdd_ : dgesdd_)(
            job, INT(n), INT(n), a->data, INT(a->ld), call->c.data, u->data, INT(larger(1, u->ld)),
            vt->data, INT(larger(1, vt->ld)), work.numbers, INT(work.length), work.integers,
            &call->verdict->info, (size_t)1);
    end_team(call->cores);
    release(&work);
    return allocated;
}

const struct openblas_copy OPENBLAS_COPY = {syev, gesvd};
