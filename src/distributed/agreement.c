/* One allreduce (max) finds the most severe failure on any rank, and whether the hashes of the
 * ranks' arguments are equal. */
#include "collective.h"

#include "runtime/base/hash.h"
#include "runtime/base/reserve.h"
#include "runtime/task/messages.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_OPERANDS = 5 };
enum field {
    LEAVING,
    FUNCTION,
    GIVEN,
    FIRST_OPERAND,
    OPTIONS = FIRST_OPERAND + MOST_OPERANDS,
    ALPHA,
    BETA,
    SUBSET,
    FIELDS
};

/* max(~x) is ~min(x), so one reduction gives both bounds of each field. */
struct summary {
    int64_t severity, fields[FIELDS], complements[FIELDS];
};

/* A failure, broadcast by allreduce (max): all ranks but the sender contribute INT64_MIN. */
union report {
    struct {
        int64_t status, info;
        char reason[REASON_BYTES];
    };
    int64_t words[2 + REASON_BYTES / sizeof(int64_t)];
};

static int64_t hash_axis(int64_t so_far, const struct axis *axis)
{
    return HASH(so_far, axis->length, axis->block, axis->tile, axis->lines,
                axis->lines > 1 ? axis->rank_step : 0, axis->first, axis->everywhere);
}

/* Hashes everything that determines the task graph. */
static void describe_call(const struct request *request, int64_t fields[FIELDS])
{
    const struct arguments *all = &request->arguments;
    const struct view views[] = {all->a, all->b, all->c, all->d, all->e};
    for (const char *letter = request->function; *letter; letter++)
        fields[FUNCTION] = HASH(fields[FUNCTION], *letter);
    for (int i = 0; i < request->operand_count; i++) {
        const struct storage *storage = request->operands[i].view.storage;
        const struct distribution *layout = &storage->distribution;
        const bool is_placed = !request->operands[i].is_replicated;
        fields[GIVEN] = HASH(fields[GIVEN], request->operands[i].position);
        int64_t sum = HASH(0, storage->type, layout->wrap);
        sum = hash_axis(hash_axis(sum, &layout->rows), &layout->cols);
        for (int each = 0; each < COUNT_OF(views); each++) {
            struct view view = as_stored(views[each]);
            if (view.storage == storage)
                sum = is_placed ? HASH(sum, view.stored_row, view.stored_col, view.rows, view.cols)
                                : HASH(sum, views[each].rows);
        }
        fields[FIRST_OPERAND + i] = sum;
    }
    fields[OPTIONS] = HASH(0, all->with.part, all->with.unit, all->with.backward, request->uplo,
                           all->with.vectors, all->with.itype, all->with.factored);
    for (int each = 0; each < COUNT_OF(views); each++)
        if (views[each].storage && views[each].storage->distribution.communicator)
            fields[OPTIONS] = HASH(fields[OPTIONS], views[each].transposed, views[each].conjugated);
    const yoke_subset subset = all->with.subset;
    fields[SUBSET] = HASH(0, subset.by_value, subset.first, hash_scalar(subset.above),
                          hash_scalar(subset.up_to));
    fields[ALPHA] = hash_scalar(all->with.alpha);
    fields[BETA] = hash_scalar(all->with.beta);
}

static void allreduce_summary(struct communicator *communicator, struct summary *summary)
{
    for (int i = 0; i < FIELDS; i++)
        summary->complements[i] = ~summary->fields[i];
    communicator->take_largest(communicator, (int64_t *)summary, sizeof *summary / sizeof(int64_t));
}

static bool differs(const struct summary *summary, enum field field)
{
    return summary->fields[field] != ~summary->complements[field];
}

enum { RANK_BITS = 24, INFO_BITS = 37, LAST_RANK = (1 << RANK_BITS) - 1 };

/* A refused call is the most severe, since its future is already complete. Next is a run-time
 * failure. Last is the numerical error that a serial run would meet first, since other ranks go on
 * computing with bad numbers. */
static int64_t severity_of(const struct operation *op, const struct failure *failure)
{
    const int64_t last_info = (INT64_C(1) << INFO_BITS) - 1;
    if (!failure)
        return 0;
    int64_t kind = !op->future ? 3 : op->failed ? 2 : 1;
    int64_t earliness = last_info - larger(0, smaller(failure->info, last_info));
    return (kind << INFO_BITS | earliness) << RANK_BITS |
           (LAST_RANK - op->request.communicator->rank);
}

static union report report_of(const struct operation *op, const struct failure *failure)
{
    union report report = {.status = failure->status, .info = failure->info};
    int rank = op->request.communicator->rank;
    if (op->skipped)
        snprintf(report.reason, REASON_BYTES, "skipped, because on rank %d %.40s failed: %.230s",
                 rank, failure->function, failure->reason);
    else if (failure->info > 0) /* about the whole matrix */
        snprintf(report.reason, REASON_BYTES, "%s", failure->reason);
    else
        snprintf(report.reason, REASON_BYTES, "on rank %d, %.290s", rank, failure->reason);
    return report;
}

/* `given` is NULL on all ranks but one. */
static union report broadcast_report(struct communicator *communicator, const union report *given)
{
    union report report;
    for (int i = 0; i < COUNT_OF(report.words); i++)
        report.words[i] = given ? given->words[i] : INT64_MIN;
    communicator->take_largest(communicator, report.words, COUNT_OF(report.words));
    return report;
}

static bool agree_on_outcome(struct operation *op, struct summary *summary)
{
    struct communicator *communicator = op->request.communicator;
    struct failure *mine = operation_outcome(op);
    const int64_t my_severity = summary->severity = severity_of(op, mine);
    allreduce_summary(communicator, summary);
    if (summary->severity) {
        bool is_sender = mine && summary->severity == my_severity; /* no two ranks have the same */
        union report report = is_sender ? report_of(op, mine) : (union report){0};
        report = broadcast_report(communicator, is_sender ? &report : NULL);
        if (!mine || mine->status != report.status || mine->info != report.info)
            operation_adopt(op, failure_new((yoke_status)report.status, report.info,
                                            op->request.function, "%s", report.reason));
    }
    failure_unref(mine);
    return !summary->severity;
}

static struct failure *difference_in(const struct request *request, enum field field)
{
    static const char *const reasons[FIELDS] = {
        [LEAVING] = "another rank has called MPI_Finalize instead",
        [FUNCTION] = "the ranks have called different operations",
        [GIVEN] = "an optional matrix is NULL on only some ranks",
        [OPTIONS] = "jobz, itype, fact, side, uplo, trans or diag differs between ranks",
        [SUBSET] = "the subset differs between ranks",
        [ALPHA] = "alpha differs between ranks",
        [BETA] = "beta differs between ranks"};
    if (reasons[field])
        return failure_new(YOKE_INVALID_ARGUMENT, 0, request->function, "%s", reasons[field]);
    const struct operand *operand = &request->operands[field - FIRST_OPERAND];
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
    const struct storage *local = mine.storage;
    const struct axis *rows = &local->distribution.rows;
    int64_t sum = 0, *sums = reserve_calloc(2L * rows->lines, sizeof *sums);
    if (!sums)
        messages_give_up(op);
    for (int64_t i = mine.stored_row; i < mine.stored_row + mine.rows; i++)
        sum = HASH(sum, local->type == YOKE_I32 ? ((const int32_t *)local->data)[i]
                                                : ((const int64_t *)local->data)[i]);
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
    struct summary summary = {0};
    if (!op->failed) /* a failed call's arguments may be invalid */
        describe_call(&op->request, summary.fields);
    if (!agree_on_outcome(op, &summary))
        return false;
    for (enum field field = LEAVING; field < FIELDS; field++)
        if (differs(&summary, field)) {
            operation_fail(op, difference_in(&op->request, field));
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

bool agree_so_far(struct operation *op, bool has_begun)
{
    operation_wait_for_everything(op);
    if (agree_on_outcome(op, &(struct summary){0}))
        return true;
    struct failure *agreed = operation_outcome(op);
    if (has_begun && agreed->status == YOKE_OUT_OF_MEMORY)
        operation_adopt(op, failure_in_mid_call());
    failure_unref(agreed);
    return false;
}

bool agree_to_leave(struct communicator *communicator)
{
    struct summary summary = {.fields[LEAVING] = true};
    allreduce_summary(communicator, &summary);
    if (summary.severity)
        broadcast_report(communicator, NULL);
    return !differs(&summary, LEAVING);
}
