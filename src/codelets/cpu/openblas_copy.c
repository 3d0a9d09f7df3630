/* Compiled once for each copy of OpenBLAS: its thread control, and the drivers that use threads. */
#include "openblas_copy.h"

#include "fortran.h"
#include "runtime/base/reserve.h"
#include "runtime/base/types.h"
#include "runtime/machine/openblas_buffers.h"
#include "runtime/machine/threads.h"

#include <pthread.h>

#ifndef OPENBLAS_COPY
#define OPENBLAS_COPY openblas_for_tiles
#endif

enum { MAX_THREADS = 64 }; /* more gain nothing */
enum {
    THREAD_BYTES = 72 << 20
}; /* malloc's arena, and the tables that a threaded call allocates */

char *openblas_get_config(void);
extern int blas_cpu_number, blas_num_threads;
int blas_thread_init(void);
int blas_thread_shutdown_(void);

/* OpenBLAS's own constructor starts a thread for each core unless these are set already. */
__attribute__((constructor(101))) static void keep_openblas_single_threaded(void)
{
    blas_cpu_number = blas_num_threads = 1;
}

/* Silences OpenBLAS's xerbla. The routine's info reports the same error. */
void xerbla_(const char *routine, const int *position, size_t routine_length)
{
    (void)routine, (void)position, (void)routine_length;
}

/* Held during a call with threads. It stays held in the child of a fork, or if exit has abandoned
 * the call, and later calls then go to the other copy. */
static pthread_mutex_t threads_lock = PTHREAD_MUTEX_INITIALIZER;

/* OpenBLAS prints or hangs if it cannot create a thread, so probe first. Each thread keeps a
 * buffer, and in 0.3.29 the caller needs a second. False if not even two can run, or the threads
 * are in use. */
static bool start_threads(int cores)
{
    if (cores == 1)
        return true;
    int size =
        (int)smaller(smaller(cores, MAX_THREADS), openblas_most_threads(openblas_get_config()));
    size =
        threads_available((int)smaller(size, openblas_buffers_ensure(size + 1) - 1), THREAD_BYTES);
    if (size <= 1 || pthread_mutex_trylock(&threads_lock) != 0)
        return false;
    blas_thread_shutdown_(); /* at first it counts as started, with no thread */
    blas_cpu_number = blas_num_threads = size;
    blas_thread_init();
    return true;
}

/* Idle threads of OpenBLAS's would spin. */
static void end_threads(int cores)
{
    if (cores == 1)
        return;
    blas_thread_shutdown_();
    blas_cpu_number = blas_num_threads = 1;
    pthread_mutex_unlock(&threads_lock);
}

/* The real and the complex routines differ in their workspace, but every argument is a pointer, up
 * to the lengths of the strings. Each starts with a string. */
typedef void driver(const char *job, ...);
driver ssytrd_, dsytrd_, chetrd_, zhetrd_, sstedc_, dstedc_, cstedc_, zstedc_;
driver slarft_, dlarft_, clarft_, zlarft_, slarfb_, dlarfb_, clarfb_, zlarfb_;
driver sgesdd_, dgesdd_, cgesdd_, zgesdd_, sgeevx_, dgeevx_, cgeevx_, zgeevx_;

enum { BLOCK = 128 };

/* LAPACK's documented minimum sizes, plus space for blocking. Its size queries round in FP32. */
struct workspace {
    int64_t length, real_length, integer_length;
    void *numbers, *reals, *integers;
};

static bool allocate(struct workspace *work, yoke_type type, int64_t order)
{
    work->length += BLOCK * (order + BLOCK);
    work->numbers = reserve_malloc(work->length * element_bytes(type));
    work->reals = reserve_malloc(larger(1, work->real_length) * element_bytes(real_type(type)));
    work->integers = reserve_malloc(work->integer_length * sizeof(int));
    return work->numbers && work->reals && work->integers;
}

static void release(struct workspace *work)
{
    reserve_free(work->numbers);
    reserve_free(work->reals);
    reserve_free(work->integers);
}

/* Z = Q Z, for sytrd's reflectors. LAPACK's ormtr takes 32 at a time, too few for many cores. */
static void apply_reflectors(const struct block *a, const char *tau, const struct block *z,
                             char *work)
{
    int64_t n = a->rows, bytes = element_bytes(a->type);
    char *t = work + n * BLOCK * bytes;
    for (int64_t first = round_up(n - 1, BLOCK) - BLOCK; first >= 0; first -= BLOCK) {
        int64_t rows = n - 1 - first, count = smaller(BLOCK, rows);
        char *v = a->data + (first + 1 + first * a->ld) * bytes;
        LAPACK(a->type, larft, larft, "F", "C", INT(rows), INT(count), v, INT(a->ld),
               tau + first * bytes, t, INT(BLOCK), LETTER, LETTER);
        LAPACK(a->type, larfb, larfb, "L", "N", "F", "C", INT(rows), INT(n), INT(count), v,
               INT(a->ld), t, INT(BLOCK), z->data + (first + 1) * bytes, INT(z->ld), work, INT(n),
               LETTER, LETTER, LETTER, LETTER);
    }
}

/* The steps of syevd. `columns` is workspace for two columns. */
static void diagonalize(const struct kernel_call *call, const struct workspace *work, char *columns)
{
    const struct block *a = &call->a, *z = &call->d;
    const char *job = z->data ? "I" : "N";
    int64_t n = a->rows;
    char *tau = columns, *off_diagonal = columns + n * element_bytes(a->type);
    int *info = &call->info->code;
    LAPACK(a->type, sytrd, hetrd, "L", INT(n), a->data, INT(a->ld), call->c.data, off_diagonal, tau,
           work->numbers, INT(work->length), info, LETTER);
    if (is_complex(a->type))
        LAPACK(a->type, stedc, stedc, job, INT(n), call->c.data, off_diagonal, z->data,
               INT(larger(1, z->ld)), work->numbers, INT(work->length), work->reals,
               INT(work->real_length), work->integers, INT(work->integer_length), info, LETTER);
    else
        LAPACK(a->type, stedc, stedc, job, INT(n), call->c.data, off_diagonal, z->data,
               INT(larger(1, z->ld)), work->numbers, INT(work->length), work->integers,
               INT(work->integer_length), info, LETTER);
    if (z->data)
        apply_reflectors(a, tau, z, work->numbers);
}

static bool syev(const struct kernel_call *call)
{
    yoke_type type = call->a.type;
    int64_t n = call->a.rows, square = call->d.data ? n * n : 0;
    struct workspace work = {is_complex(type) ? 0 : square,
                             is_complex(type) ? 1 + 4 * n + 2 * square : 0,
                             .integer_length = 3 + 5 * n};
    char *columns = reserve_malloc(2 * n * element_bytes(type));
    bool allocated = allocate(&work, type, n) && columns && start_threads(call->cores);
    if (allocated) {
        diagonalize(call, &work, columns);
        end_threads(call->cores);
    }
    release(&work);
    reserve_free(columns);
    return allocated;
}

static bool gesvd(const struct kernel_call *call)
{
    const struct block *a = &call->a, *u = &call->d, *vt = &call->e;
    const char *job = u->data ? "S" : "N";
    int64_t n = a->rows, square = u->data ? n * n : 0;
    struct workspace work = {(is_complex(a->type) ? 1 : 4) * square + 10 * n,
                             is_complex(a->type) ? 5 * square + 7 * n : 0, .integer_length = 8 * n};
    bool allocated = allocate(&work, a->type, n) && start_threads(call->cores);
    if (allocated && is_complex(a->type))
        LAPACK(a->type, gesdd, gesdd, job, INT(n), INT(n), a->data, INT(a->ld), call->c.data,
               u->data, INT(larger(1, u->ld)), vt->data, INT(larger(1, vt->ld)), work.numbers,
               INT(work.length), work.reals, work.integers, &call->info->code, LETTER);
    else if (allocated)
        LAPACK(a->type, gesdd, gesdd, job, INT(n), INT(n), a->data, INT(a->ld), call->c.data,
               u->data, INT(larger(1, u->ld)), vt->data, INT(larger(1, vt->ld)), work.numbers,
               INT(work.length), work.integers, &call->info->code, LETTER);
    if (allocated)
        end_threads(call->cores);
    release(&work);
    return allocated;
}

/* Unlike geev, geevx can be told not to balance. What it says of the balancing is dropped. */
static bool geev(const struct kernel_call *call)
{
    const struct block *a = &call->a, *left = &call->d, *right = &call->e;
    const int64_t n = a->rows, real_bytes = element_bytes(real_type(a->type));
    struct workspace work = {(BLOCK + 4) * n, 2 * n, .integer_length = 2 * n};
    void *unused = reserve_malloc(n * real_bytes);
    int first, last;
    bool allocated = allocate(&work, a->type, n) && unused && start_threads(call->cores);
#define MATRIX                                                                                     \
    "N", left->data ? "V" : "N", right->data ? "V" : "N", "N", INT(n), a->data, INT(a->ld)
#define VECTORS                                                                                    \
    left->data, INT(larger(1, left->ld)), right->data, INT(larger(1, right->ld)), &first, &last,   \
        unused, unused, unused, unused, work.numbers, INT(work.length)
#define INFO &call->info->code, LETTER, LETTER, LETTER, LETTER
    if (allocated && is_complex(a->type))
        LAPACK(a->type, geevx, geevx, MATRIX, call->c.data, VECTORS, work.reals, INFO);
    else if (allocated)
        LAPACK(a->type, geevx, geevx, MATRIX, call->c.data, call->c.data + n * real_bytes, VECTORS,
               work.integers, INFO);
#undef MATRIX
#undef VECTORS
#undef INFO
    if (allocated)
        end_threads(call->cores);
    release(&work);
    reserve_free(unused);
    return allocated;
}

const struct openblas_copy OPENBLAS_COPY = {syev, gesvd, geev};
