/* The sizes and the grid's policy are the same on every rank, so they decide without a message.
 * Whatever else a rank has against a call, it tells the others. */
#include "dispatch.h"

#include "dropin/binding/libraries.h"
#include "dropin/room.h"
#include "replies.h"
#include "runtime/base/base.h"
#include "runtime/base/types.h"
#include "runtime/trace/forwarded_calls.h"
#include "settings.h"

#include <dlfcn.h>
#include <fenv.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static struct minimums from_environment;

static void read_settings(void)
{
    from_environment = minimums_from_environment();
}

const struct minimums *scalapack_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &from_environment;
}

/* Without a GPU, only the eigensolver beats ScaLAPACK by much. */
static bool may_take(struct policy policy, enum routine_id routine)
{
    return policy.least_m || !policy.lacks_gpu || is_eigenproblem(routine);
}

static double work_for_each_rank(const struct call *call)
{
    return multiply_adds_of(call->engine.routine, call->sizes) / call->grid.rows / call->grid.cols;
}

/* The eigensolver's chase takes one rank at a time, so its order must grow with the ranks. */
static bool repays_on_cores(const struct call *call)
{
    const int64_t order_a_rank = call->failures ? 1280 : 1792; /* inverse iteration is slower */
    return is_eigenproblem(call->engine.routine) &&
           call->n >= order_a_rank * call->grid.rows * call->grid.cols;
}

/* A core takes a sixth of a second for that work. A thin call is paced by the bus. */
static bool repays_on_gpus(const struct call *call)
{
    enum { LEAST_SIDE = 256, ORDER_A_RANK = 32 };
    const double least_work = 0x1p32;
    return work_for_each_rank(call) >= least_work &&
           smaller(smaller(call->m, call->n), call->k) >= LEAST_SIDE &&
           (!is_eigenproblem(call->engine.routine) ||
            call->n >= (int64_t)ORDER_A_RANK * call->grid.rows * call->grid.cols);
}

static const char *why_too_small(const struct call *call)
{
    const struct policy policy = call->grid.policy;
    if (policy.least_m)
        return call->m >= policy.least_m && call->n >= policy.least_n && call->k >= policy.least_k
                   ? NULL
                   : reason_words[BELOW_MINIMUM].why;
    return (policy.lacks_gpu ? repays_on_cores : repays_on_gpus)(call)
               ? NULL
               : "too small for this many ranks";
}

/* Starting CUDA takes about as long as a core does for this. */
static bool has_paid_for_start(const struct call *call)
{
    static _Atomic int64_t work_so_far;
    const int64_t enough = INT64_C(1) << 34,
                  work = (int64_t)fmin(work_for_each_rank(call), (double)enough);
    const struct policy policy = call->grid.policy;
    return policy.least_m || policy.lacks_gpu || scalapack_settings()->devices == DEVICES_GPU ||
           work_so_far >= enough || atomic_fetch_add(&work_so_far, work) + work >= enough;
}

static void *_Atomic engine_library;
static __typeof__(yoke_private_run_scalapack) *_Atomic run_scalapack;

static void open_engine_library(void)
{
    engine_library = library_open_beside("libyoke_mpi.so.0");
    run_scalapack = engine_library ? dlsym(engine_library, "yoke_private_run_scalapack") : NULL;
    dlerror();
}

/* False if it cannot be loaded, or was built with another MPI than the program's. */
static bool load_engine(uintptr_t caller)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static struct import mpi = {.name = "PMPI_Init"};
    void *programs = program_find(&mpi, caller);
    pthread_once(&once, open_engine_library);
    return run_scalapack && programs && dlsym(engine_library, mpi.name) == programs;
}

/* MPI does not survive a failed allocation, so the engine must not come near the limit. */
static bool has_address_space(const struct call *call)
{
    return (engine_library || scalapack_settings()->devices == DEVICES_GPU ||
            room_to_start(!call->grid.policy.lacks_gpu)) &&
           room_for_call(2 * extra_elements_of(&call->engine) * element_bytes(call->engine.type));
}

static const char *why_not_on_this_rank(struct call *call)
{
    const char *why = why_irregular(call);
    return why                               ? why
           : !has_address_space(call)        ? "ulimit leaves too little room"
           : fegetround() != FE_TONEAREST    ? reason_words[ODD_ROUNDING].why
           : !has_paid_for_start(call)       ? reason_words[START_UNPAID].why
           : !load_engine(call->grid.caller) ? "libyoke_mpi cannot be loaded, or has another MPI"
                                             : NULL;
}

/* ScaLAPACK's drivers tell every rank if their sizes differ, so those agree even on small calls.
 * PBLAS would hang. */
static const char *why_not_taken(struct call *call)
{
    enum { DECLINES, HASH, COMPLEMENT };
    const char *why = why_too_small(call);
    if (why && is_level3(call->engine.routine))
        return why;
    why = why ? why : why_not_on_this_rank(call);
    const int hash = why ? 0 : hash_of(call);
    int all[] = {[DECLINES] = why != NULL, [HASH] = hash, [COMPLEMENT] = INT_MAX - hash};
    grid_take_largest(&call->grid, all, COUNT_OF(all));
    return why                                      ? why
           : all[DECLINES]                          ? "another rank cannot take it"
           : all[HASH] != INT_MAX - all[COMPLEMENT] ? "its arguments differ between ranks"
                                                    : NULL;
}

static const char *run_in_engine(struct call *call)
{
    struct scalapack_call *engine = &call->engine;
    const struct process_grid *grid = &call->grid;
    engine->communicator = grid_communicator(grid);
    engine->needs_gpu = !grid->policy.least_m && !repays_on_cores(call);
    if (engine->routine == GETRS)
        shift_pivots(call, -1);
    run_scalapack(engine);
    const bool is_answered = reply(call);
    if (engine->routine == GETRS || (engine->pivots && is_answered))
        shift_pivots(call, 1);
    return is_answered ? NULL : engine->message;
}

static bool answer(struct call *call, void *const words[WORD_COUNT])
{
    call->engine.grid_rows = call->grid.rows, call->engine.grid_cols = call->grid.cols;
    call->engine.my_row = call->grid.my_row, call->engine.my_col = call->grid.my_col;
    read_arguments(call, words);
    const char *why_not = why_not_taken(call);
    why_not = why_not ? why_not : run_in_engine(call);
    if (scalapack_settings()->verbose && call->grid.my_row == 0 && call->grid.my_col == 0)
        dprintf(STDERR_FILENO,
                "yoke: %.*s, m n k %" PRId64 " %" PRId64 " %" PRId64 " on %d x %d: %s%s\n",
                (int)strlen(call->symbol->import.name) - 1, call->symbol->import.name, call->m,
                call->n, call->k, call->grid.rows, call->grid.cols,
                why_not ? "forwarded: " : "answered by the engine", why_not ? why_not : "");
    return !why_not;
}

void dispatch(struct symbol *symbol, uintptr_t caller, void *const words[WORD_COUNT])
{
    static _Thread_local bool is_forwarding; /* then what ScaLAPACK calls is forwarded too */
    const bool was_forwarding = is_forwarding;
    struct process_grid grid;
    if (!was_forwarding && grid_find(context_of(symbol, words), caller, &grid) &&
        may_take(grid.policy, symbol->routine) &&
        answer(&(struct call){{symbol->routine, .type = symbol->type}, symbol, .grid = grid},
               words))
        return;
    is_forwarding = true;
    call_with_words(program_find_or_exit(&symbol->import, caller), words);
    is_forwarding = was_forwarding;
}
