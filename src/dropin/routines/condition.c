/* LAPACK's estimates of condition numbers. */
#include "dropin/routines.h"

#include <complex.h>

static void read_norm(struct call *call)
{
    call->options.norm = read_letter(call, "1OI") == 'I' ? YOKE_INF_NORM : YOKE_ONE_NORM;
}

static void read_anorm(struct call *call)
{
    const yoke_type type = real_type(call->type);
    call->arrays[call->array_count++] =
        (struct array){type, 1, 1, 1, call->frame->words[call->words_read], READS};
    require(call, !(creal(read_scalar(call, type)) < 0));
}

static void read_estimate(struct call *call)
{
    const enum routine_id id = call->symbol->routine->id;
    if (id != POCON)
        read_norm(call);
    if (id != GECON)
        call->options.uplo = read_uplo(call);
    if (id == TRCON)
        call->options.diag = read_diag(call);
    int64_t n = read_size(call);
    set_sizes(call, n, n, n, (struct sizes){.n = n});
    /* LAPACK's latdf, whose orders go up to 8, takes a vector from gecon's workspace. */
    call->is_left_out = id == GECON && n <= 8;
    read_matrix(call, n, n, id == GECON ? READS : READS | TRIANGLE);
    if (id != TRCON)
        read_anorm(call);
    read_column(call, real_type(call->type), 1, WRITES);
    skip_argument(call), skip_argument(call);
    read_info(call);
}

/* LAPACK reads A at one core's pace, and the engine waits for each block of each solve. */
#define ESTIMATE .pace = {0.1, 0.01, 4e-6}, .info_if_not_finite = 1, .own_threads_of_use = 1
const struct routine gecon_routine = {read_estimate, GECON, ESTIMATE},
                     pocon_routine = {read_estimate, POCON, ESTIMATE},
                     trcon_routine = {read_estimate, TRCON, ESTIMATE};
