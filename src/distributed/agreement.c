/* Brings the ranks to one outcome. One reduction finds the gravest failure, and whether hashes of
 * the arguments are equal. */
#include "agreement.h"

#include "runtime/base/reserve.h"
#include "runtime/task/messages.h"

#include <complex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPERANDS = 3 };
enum fact {
    LEAVING,
    FUNCTION,
    FIRST_OPERAND,
    OPTIONS = FIRST_OPERAND + MOST_OPERANDS,
    ALPHA,
    BETA,
    FACTS
};

/* The largest of a fact's complements is the complement of the smallest. */
struct ballot {
    int64_t gravity, facts[FACTS], complements[FACTS];
};

/* A failure as it travels. The ranks that only listen give INT64_MIN throughout. */
union notice {
    struct {
        int64_t status, info;
        char reason[REASON_BYTES];
    };
    int64_t words[2 + REASON_BYTES / sizeof(int64_t)];
};

/* FNV-1a, on the words' bytes. */
static int64_t hash(int64_t so_far, const int64_t *words, int count)
{
    uint64_t sum = so_far ? (uint64_t)so_far : 0xcbf29ce484222325;
    for (int i = 0; i < 8 * count; i++)
        sum = (sum ^ ((uint64_t)words[i / 8] >> i % 8 * 8 & 0xff)) * 0x100000001b3;
    return (int64_t)sum;
}

#define HASH(so_far, ...)                                                                          \
    hash(so_far, (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

static int64_t hash_axis(int64_t so_far, const struct axis *axis)
{
    return HASH(so_far, axis->length, axis->block, axis->tile, axis->lines,
                axis->lines > 1 ? axis->rank_step : 0, axis->first, axis->everywhere);
}

static int64_t hash_scalar(yoke_scalar value)
{
    const double parts[] = {creal(value) + 0.0, cimag(value) + 0.0}; /* which makes -0 plain 0 */
    int64_t words[COUNT_OF(parts)];
    memcpy(words, parts, sizeof words);
    return hash(0, words, COUNT_OF(words));
}

/* The algorithm goes by nothing else. */
static void describe_call(const struct request *request, int64_t facts[FACTS])
{
    const struct arguments *all = &request->arguments;
    const struct view views[] = {all->a, all->b, all->c, all->d};
    for (const char *letter = request->function; *letter; letter++)
        facts[FUNCTION] = HASH(facts[FUNCTION], *letter);
    for (int i = 0; i < request->operand_count; i++) {
        const struct storage *storage = request->operands[i].view.storage;
        const struct distribution *layout = &storage->distribution;
        int64_t sum = HASH(0, storage->type, layout->wrap);
        sum = hash_axis(hash_axis(sum, &layout->rows), &layout->cols);
        for (int each = 0; each < COUNT_OF(views); each++) {
            struct view view = as_stored(views[each]);
            if (view.storage == storage)
                sum = HASH(sum, view.stored_row, view.stored_col, view.rows, view.cols);
        }
        facts[FIRST_OPERAND + i] = sum;
    }
    facts[OPTIONS] = HASH(0, all->with.part, all->with.unit, all->with.backward);
    for (int each = 0; each < COUNT_OF(views); each++)
        facts[OPTIONS] = HASH(facts[OPTIONS], views[each].transposed, views[each].conjugated);
    facts[ALPHA] = hash_scalar(all->with.alpha);
    facts[BETA] = hash_scalar(all->with.beta);
}

static void count_votes(struct communicator *communicator, struct ballot *ballot)
{
    for (int i = 0; i < FACTS; i++)
        ballot->complements[i] = ~ballot->facts[i];
    communicator->take_largest(communicator, (int64_t *)ballot, sizeof *ballot / sizeof(int64_t));
}

static bool differs(const struct ballot *ballot, enum fact fact)
{
    return ballot->facts[fact] != ~ballot->complements[fact];
}

enum { RANK_BITS = 24, INFO_BITS = 37, LAST_RANK = (1 << RANK_BITS) - 1 };

/* A refusal goes first, since its future is ready already. Then a fault; then the finding that a
 * serial run would meet first, as ranks go on with numbers that another has found bad. */
static int64_t gravity_of(const struct operation *op, const struct failure *failure)
{
    const int64_t last_info = (INT64_C(1) << INFO_BITS) - 1;
    if (!failure)
        return 0;
    int64_t kind = !op->future ? 3 : op->failed ? 2 : 1;
    int64_t earliness = last_info - larger(0, smaller(failure->info, last_info));
    return (kind << INFO_BITS | earliness) << RANK_BITS |
           (LAST_RANK - op->request.communicator->rank);
}

static int rank_with(int64_t gravity)
{
    return LAST_RANK - (int)(gravity & LAST_RANK);
}

static union notice notice_of(const struct operation *op, const struct failure *failure)
{
    union notice notice = {.status = failure->status, .info = failure->info};
    int rank = op->request.communicator->rank;
    if (op->skipped)
        snprintf(notice.reason, REASON_BYTES, "skipped, because on rank %d %.40s failed: %.230s",
                 rank, failure->function, failure->reason);
    else if (failure->info > 0) /* about the whole matrix */
        snprintf(notice.reason, REASON_BYTES, "%s", failure->reason);
    else
        snprintf(notice.reason, REASON_BYTES, "on rank %d, %.290s", rank, failure->reason);
    return notice;
}

/* `given` is NULL on all ranks but one. */
static union notice spread_notice(struct communicator *communicator, const union notice *given)
{
    union notice notice;
    for (int i = 0; i < COUNT_OF(notice.words); i++)
        notice.words[i] = given ? given->words[i] : INT64_MIN;
    communicator->take_largest(communicator, notice.words, COUNT_OF(notice.words));
    return notice;
}

static bool vote(struct operation *op, struct ballot *ballot)
{
    struct communicator *communicator = op->request.communicator;
    struct failure *mine = operation_outcome(op);
    ballot->gravity = gravity_of(op, mine);
    count_votes(communicator, ballot);
    if (ballot->gravity) {
        bool tells = mine && rank_with(ballot->gravity) == communicator->rank;
        union notice notice = tells ? notice_of(op, mine) : (union notice){0};
        notice = spread_notice(communicator, tells ? &notice : NULL);
        if (!mine || mine->status != notice.status || mine->info != notice.info)
            operation_adopt(op, failure_new((yoke_status)notice.status, notice.info,
                                            op->request.function, "%s", notice.reason));
    }
    failure_unref(mine);
    return !ballot->gravity;
}

static struct failure *difference_in(const struct request *request, enum fact fact)
{
    static const char *const reasons[FACTS] = {
        [LEAVING] = "another rank has called MPI_Finalize instead",
        [FUNCTION] = "the ranks have called different operations",
        [OPTIONS] = "side, uplo, trans or diag differs between ranks",
        [ALPHA] = "alpha differs between ranks",
        [BETA] = "beta differs between ranks"};
    if (reasons[fact])
        return failure_new(YOKE_INVALID_ARGUMENT, 0, request->function, "%s", reasons[fact]);
    const struct operand *operand = &request->operands[fact - FIRST_OPERAND];
    return failure_new(
        YOKE_INVALID_ARGUMENT, -operand->position, request->function,
        "%s differs between ranks: in its type, size, blocks, tiles, grid or view, or in "
        "its place in the order of the wraps",
        operand->name);
}

/* Each grid column has a copy of the pivots. They are in host memory, since an earlier operation
 * that wrote them has ended. */
static bool copies_are_equal(struct operation *op, struct view mine)
{
    struct communicator *communicator = op->request.communicator;
    const struct storage *share = mine.storage;
    const struct axis *rows = &share->distribution.rows;
    int64_t sum = 0, *sums = reserve_calloc(2L * rows->lines, sizeof *sums);
    if (!sums)
        messages_give_up(op);
    for (int64_t i = mine.stored_row; i < mine.stored_row + mine.rows; i++)
        sum = HASH(sum, share->type == YOKE_I32 ? ((const int32_t *)share->data)[i]
                                                : ((const int64_t *)share->data)[i]);
    for (int i = 0; i < 2 * rows->lines; i++)
        sums[i] = i / 2 != line_of_rank(rows, communicator->rank) ? INT64_MIN : i % 2 ? ~sum : sum;
    communicator->take_largest(communicator, sums, 2 * rows->lines);
    bool are_equal = true;
    for (int i = 0; i < 2 * rows->lines; i += 2)
        are_equal &= sums[i] == ~sums[i + 1];
    free(sums);
    return are_equal;
}

bool agree_to_begin(struct operation *op)
{
    struct ballot ballot = {0};
    if (!op->failed) /* or its arguments may be anything */
        describe_call(&op->request, ballot.facts);
    if (!vote(op, &ballot))
        return false;
    for (enum fact fact = LEAVING; fact < FACTS; fact++)
        if (differs(&ballot, fact)) {
            operation_fail(op, difference_in(&op->request, fact));
            return false;
        }
    const struct request *request = &op->request;
    for (const struct operand *each = request->operands;
         each < request->operands + request->operand_count; each++)
        if (each->reads && each->view.storage->distribution.cols.everywhere &&
            !copies_are_equal(op, each->view)) {
            operation_fail(op,
                           failure_new(YOKE_INVALID_ARGUMENT, -each->position, request->function,
                                       "%s differs between the ranks of a grid row", each->name));
            return false;
        }
    return true;
}

bool agree_so_far(struct operation *op)
{
    operation_wait_for_everything(op);
    return vote(op, &(struct ballot){0});
}

bool agree_to_leave(struct communicator *communicator)
{
    struct ballot ballot = {.facts[LEAVING] = true};
    count_votes(communicator, &ballot);
    if (ballot.gravity)
        spread_notice(communicator, NULL);
    return !differs(&ballot, LEAVING);
}
