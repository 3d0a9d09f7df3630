/* The checks of arguments that operations share. */
#include "call.h"

#include <complex.h>
#include <limits.h>
#include <string.h>

void call_require(struct request *call, bool holds, int position, const char *format, ...)
{
    if (holds || call->refusal)
        return;
    bool of_sizes = strstr(format, SIZE);
    if (of_sizes && item_count(call) == 0) /* a list of no items has no size */
        return;
    va_list values;
    va_start(values, format);
    call->refusal =
        failure_new_from_list(YOKE_INVALID_ARGUMENT, -position, call->function, format, values);
    va_end(values);
    if (of_sizes && call_has_mixed_sizes(call))
        failure_in_item(call->refusal, call->item_checked);
}

void call_require_square(struct request *call, int position, const char *name, struct view view)
{
    call_require(call, view.rows == view.cols, position, "%s is " SIZE ", but must be square", name,
                 SIZE_OF(view));
}

static struct view view_in_call(const struct operand *operand)
{
    return operand->column.storage ? operand->column : operand->view;
}

void call_require_size(struct request *call, int position, const char *name, struct view view,
                       int64_t rows, int64_t cols)
{
    const struct operand *first = call->operands;
    call_require(call, view.rows == rows && view.cols == cols, position,
                 "%s is " SIZE " and %s is " SIZE ", but %s must be " SIZE, first->name,
                 SIZE_OF(view_in_call(first)), name, SIZE_OF(view), name, rows, cols);
}

void call_require_one_size(struct request *call, int position, const char *a_name, struct view a,
                           const char *b_name, struct view b)
{
    call_require(call, a.rows == b.rows && a.cols == b.cols, position,
                 "%s is " SIZE " and %s is " SIZE ", but they must have one size", a_name,
                 SIZE_OF(a), b_name, SIZE_OF(b));
}

void call_require_countable(struct request *call, int position, struct view a)
{
    call_require(call, larger(a.rows, a.cols) <= INT_MAX, position,
                 "A is " SIZE ", but can have no more than %d rows or columns", SIZE_OF(a),
                 INT_MAX);
}

static void check_type(struct request *call, const struct operand *operand, int use)
{
    yoke_type type = operand->view.storage->type;
    if (use & INDICES) {
        call_require(call, is_integer(type), operand->position,
                     "%s holds %s, but must hold i32 or i64", operand->name, type_name(type));
        return;
    }
    call_require(call, !is_integer(type), operand->position,
                 "%s holds %s, but must hold floating-point numbers", operand->name,
                 type_name(type));
    if (operand == call->operands) {
        call->type = type;
        return;
    }
    if (call->refusal || (use & ANY_PRECISION)) /* after a refusal it may have no type */
        return;
    yoke_type expected = use & REAL ? real_type(call->type) : call->type;
    call_require(call, type == expected || ((use & MAY_BE_REAL) && type == real_type(expected)),
                 operand->position, "%s holds %s and %s holds %s, but %s must hold %s",
                 call->operands[0].name, type_name(call->type), operand->name, type_name(type),
                 operand->name, type_name(expected));
}

/* An input that is a plain matrix is shared by all the items of a batch. */
static void check_counts(struct request *call)
{
    const int64_t count = item_count(call);
    const struct operand *first = call->operands, *end = first + call->operand_count;
    while (count_of(first) != count)
        first++;
    for (const struct operand *each = call->operands; each < end && count != 1; each++) {
        const struct operand *earlier = each < first ? each : first,
                             *later = each < first ? first : each;
        call_require(
            call, count_of(each) == count || (each->view.storage->form == DENSE && !each->writes),
            later->position,
            "%s has a count of %" PRId64 " and %s of %" PRId64
            ", but they must have as many items%s",
            earlier->name, count_of(earlier), later->name, count_of(later),
            count_of(each) == 1 ? "; only an input that is an ordinary matrix is shared" : "");
    }
}

static void check_form(struct request *call, const struct operand *operand, int use)
{
    call_require(call, (operand->view.storage->form == SPARSE) == !!(use & CSR), operand->position,
                 use & CSR ? "%s is dense, but must come from yoke_wrap_csr"
                           : "%s is sparse, but must be dense",
                 operand->name);
    check_counts(call);
}

static bool share_elements(const struct operand *one, const struct operand *other)
{
    struct view rows = one->column, other_rows = other->column;
    rows.stored_col = other_rows.stored_col = 0;
    return views_overlap(one->view, other->view) &&
           (!rows.storage || !other_rows.storage || views_overlap(rows, other_rows));
}

static bool are_one_view(const struct operand *one, const struct operand *other)
{
    const struct view a = one->view, b = other->view;
    return a.stored_row == b.stored_row && a.stored_col == b.stored_col && a.rows == b.rows &&
           a.cols == b.cols && one->column.stored_row == other->column.stored_row &&
           one->column.rows == other->column.rows;
}

void call_require_apart(struct request *call, struct operand *operand, bool in_place)
{
    const struct storage *storage = operand->view.storage;
    const char *name = operand->name;
    struct clash clash = is_repeated(storage) ? (struct clash){0, 1} : storage->clash;
    call_require(call,
                 !operand->writes || clash.one == clash.other ||
                     is_empty(whole(operand->view.storage)),
                 operand->position,
                 "item %" PRId64 " and item %" PRId64
                 " of %s share elements%s, but outputs must not overlap",
                 clash.one, clash.other, name, is_repeated(storage) ? ", as its stride is 0" : "");
    for (const struct operand *other = call->operands; other < operand; other++) {
        const bool clashes = (operand->writes || other->writes) && share_elements(operand, other);
        operand->reads |= clashes && in_place;
        call_require(call, !clashes || (in_place && are_one_view(operand, other)),
                     operand->position,
                     "%s and %s share elements, but an output must not overlap another argument",
                     other->name, operand->name);
    }
}

struct operand *call_any_matrix(struct request *call, int position, const char *name,
                                yoke_matrix *matrix, int use)
{
    call_require(call, matrix, position, "%s is NULL", name);
    if (!matrix)
        return NULL;
    call->communicator = call->communicator ? call->communicator : matrix->communicator;
    if (matrix->defect && !call->refusal)
        call->refusal = failure_new(matrix->defect->status, -position, call->function,
                                    "%s is unusable, because %s failed: %s", name,
                                    matrix->defect->function, matrix->defect->reason);
    if (matrix->defect && !(matrix->meant_for && (use & WRITES)))
        return NULL;
    struct view view = matrix->defect ? whole(matrix->meant_for) : view_of_items(matrix);
    struct operand *operand = &call->operands[call->operand_count++];
    *operand = (struct operand){.name = name,
                                .position = position,
                                .view = view_in_item(view, call->item_checked),
                                .reads = use & READS,
                                .writes = use & WRITES,
                                .partly = use & TRIANGLE,
                                .is_replicated = use & REPLICATED};
    if (matrix->in_items.storage) {
        operand->column = matrix->view;
        operand->column.stored_col = operand - call->operands;
    }
    return matrix->defect ? NULL : operand;
}

struct view call_matrix(struct request *call, int position, const char *name, yoke_matrix *matrix,
                        int use)
{
    struct operand *operand = call_any_matrix(call, position, name, matrix, use);
    if (!operand)
        return (struct view){0};
    check_form(call, operand, use);
    check_type(call, operand, use);
    call_require_apart(call, operand, use & IN_PLACE);
    return view_in_call(operand);
}

struct view call_column(struct request *call, int position, const char *name, yoke_matrix *matrix,
                        int use, int64_t length)
{
    struct view column = call_matrix(call, position, name, matrix, use);
    call_require_size(call, position, name, column, length, 1);
    return column;
}

struct view call_one_by_one(struct request *call, int position, const char *name,
                            yoke_matrix *matrix, int use)
{
    struct view number = call_matrix(call, position, name, matrix, use);
    call_require(call, number.rows == 1 && number.cols == 1, position,
                 "%s is " SIZE ", but must be 1 x 1", name, SIZE_OF(number));
    return number;
}

struct view call_number(struct request *call, int position, const char *name, yoke_matrix *matrix,
                        int use)
{
    return call_one_by_one(call, position, name, matrix, use | REAL);
}

void call_factors(struct request *call, struct arguments *all, int position_of_alpha,
                  yoke_matrix *alpha_factor, int position_of_beta, yoke_matrix *beta_factor)
{
    if (alpha_factor)
        all->d = call_one_by_one(call, position_of_alpha + 1, "alpha_factor", alpha_factor,
                                 READS | MAY_BE_REAL);
    if (beta_factor)
        all->e = call_one_by_one(call, position_of_beta + 1, "beta_factor", beta_factor,
                                 READS | MAY_BE_REAL);
}

struct arguments call_triangle(struct request *call, int position, yoke_uplo uplo, yoke_diag diag,
                               yoke_matrix *A)
{
    call_uplo(call, position - 2, uplo, false);
    call_diag(call, position - 1, diag);
    struct view a = call_matrix(call, position, "A", A, READS | TRIANGLE);
    call_require_square(call, position, "A", a);
    return (struct arguments){.a = a, .with = {.part = uplo, .unit = diag == YOKE_UNIT}};
}

struct view call_right_hand_sides(struct request *call, int position, yoke_matrix *B, int use,
                                  struct view a)
{
    struct view b = call_matrix(call, position, "B", B, use);
    call_require(call, a.rows == b.rows, position,
                 "A is " SIZE " and B is " SIZE ", but they must have as many rows", SIZE_OF(a),
                 SIZE_OF(b));
    call->solves = true;
    return b;
}

struct arguments call_refinement(struct request *call, yoke_factor_precision precision,
                                 struct view a, int position, yoke_matrix *B, yoke_matrix *X,
                                 yoke_matrix *iterations)
{
    call_require(call, precision == YOKE_FACTOR_IN_FP32 || precision == YOKE_FACTOR_IN_TF32, 1,
                 "precision is %d, but must be YOKE_FACTOR_IN_FP32 or YOKE_FACTOR_IN_TF32",
                 (int)precision);
    call_require(call, !is_single(call->type), call->operands[0].position,
                 "A holds %s, but must hold f64 or cf64", is_complex(call->type) ? "cf32" : "f32");
    struct arguments all = {.a = a, .b = call_right_hand_sides(call, position, B, READS, a)};
    all.c = call_matrix(call, position + 1, "X", X, WRITES);
    call_require_one_size(call, position + 1, "B", all.b, "X", all.c);
    if (iterations)
        all.e = call_column(call, position + 2, "iterations", iterations, WRITES | INDICES, 1);
    all.with.tf32 = precision == YOKE_FACTOR_IN_TF32;
    call->waits = true;
    return all;
}

yoke_scalar call_scalar(struct request *call, int position, const char *name, yoke_scalar value,
                        bool must_be_real)
{
    call_require(call, cimag(value) == 0 || (is_complex(call->type) && !must_be_real), position,
                 "%s is %g%+gi, but must be real%s", name, creal(value), cimag(value),
                 is_complex(call->type) ? "" : " like the matrices");
    return is_single(call->type) ? (float _Complex)value : value;
}

void call_scales_output(struct request *call, yoke_scalar beta)
{
    for (int i = 0; i < call->operand_count; i++)
        call->operands[i].reads |= call->operands[i].writes && beta != 0;
}

struct parameters call_alpha_and_beta(struct request *call, int position_of_alpha,
                                      yoke_scalar alpha, int position_of_beta, yoke_scalar beta)
{
    struct parameters with = {.alpha = call_scalar(call, position_of_alpha, "alpha", alpha, false)};
    with.beta = call_scalar(call, position_of_beta, "beta", beta, false);
    call_scales_output(call, with.beta);
    return with;
}

struct view call_trans(struct request *call, int position, const char *name, yoke_trans trans,
                       struct view view)
{
    call_require(call, trans == YOKE_NO_TRANS || trans == YOKE_TRANS || trans == YOKE_CONJ_TRANS,
                 position, "%s is %d, but must be YOKE_NO_TRANS, YOKE_TRANS or YOKE_CONJ_TRANS",
                 name, (int)trans);
    return trans == YOKE_NO_TRANS ? view : mirror(view, trans == YOKE_CONJ_TRANS);
}

void call_uplo(struct request *call, int position, yoke_uplo uplo, bool may_be_all)
{
    call->uplo = uplo;
    call_require(call, uplo == YOKE_LOWER || uplo == YOKE_UPPER || (may_be_all && uplo == YOKE_ALL),
                 position, "uplo is %d, but must be %sYOKE_LOWER or YOKE_UPPER", (int)uplo,
                 may_be_all ? "YOKE_ALL, " : "");
}

void call_side(struct request *call, int position, yoke_side side)
{
    call_require(call, side == YOKE_LEFT || side == YOKE_RIGHT, position,
                 "side is %d, but must be YOKE_LEFT or YOKE_RIGHT", (int)side);
}

void call_diag(struct request *call, int position, yoke_diag diag)
{
    call_require(call, diag == YOKE_NON_UNIT || diag == YOKE_UNIT, position,
                 "diag is %d, but must be YOKE_NON_UNIT or YOKE_UNIT", (int)diag);
}

void call_require_batch_order(struct request *call, int position, struct view a, int most_in_batch)
{
    call_require(call, item_count(call) == 1 || shorter_side(a) <= most_in_batch, position,
                 "A is " SIZE ", but in a batch its shorter side can be no more than %d",
                 SIZE_OF(a), most_in_batch);
}
