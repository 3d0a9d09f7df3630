/* Converts panels to residues, and takes a block of a product through its steps. */
#include "residues.h"

#include "codelets/common/residues.h"
#include "runtime/base/parse.h"
#include "runtime/cost/residue_cost.h"
#include "runtime/task/tiling.h"
#include "runtime/trace/counters.h"
#include "tile_blas.h"

#include <complex.h>

bool residues_are_unguarded;

/* The largest that are pairwise coprime. */
static const uint32_t moduli[MOST_MODULI] = {256, 255, 253, 251, 247, 241, 239, 233,
                                             229, 227, 223, 217, 211, 199, 197, 193};

static struct modulus modulus_of(uint32_t p, uint128 product)
{
    const uint64_t one = 1;
    const uint128 others = product / p;
    const uint32_t residue_of_others = others % p;
    uint64_t inverse = 1;
    while (residue_of_others * inverse % p != 1)
        inverse++;
    struct modulus m = {p, .reciprocal = ((one << 32) + p - 1) / p,
                        .offset = 128 + p - (one << 63) % p,
                        .fraction = ((inverse << 32) + p / 2) / p};
    for (int i = 0; i < 8; i++)
        m.of_bytes[i / 4] |= (uint32_t)((one << 8 * i) % p) << 8 * (i % 4);
    m.of_sign = p - (one << 31) % p;
    for (int i = 0; i < LIMBS; i++)
        m.weight[i] = (uint32_t)(others * inverse >> 32 * i);
    return m;
}

static struct basis basis_for(const struct kernel_call *call, yoke_type type)
{
    struct basis basis = {residue_moduli(call->op->plan.residues, type), .product = 1};
    for (int i = 0; i < basis.count; i++)
        basis.product *= moduli[i];
    basis.bits = ilogb((double)basis.product) + 1;
    /* The margin covers the growth by rounding, and the error of the fractions. */
    basis.longest = sqrt((double)basis.product / 2) * (1 - 0x1p-10);
    for (int i = 0; i < basis.count; i++)
        basis.of[i] = modulus_of(moduli[i], basis.product);
    return basis;
}

/* cuBLAS's fastest kernels want these multiples. */
static struct residue_panel panel_of(void *data, int64_t vectors, int64_t depth)
{
    return (struct residue_panel){data, round_up(vectors, 16), round_up(depth, 128)};
}

struct view room_for_residues(struct dag *dag, yoke_type type, int64_t vectors, int64_t depth)
{
    const struct residue_panel panel = panel_of(NULL, vectors, depth);
    const int64_t each = (int64_t)sizeof(struct vector_facts) +
                         residue_planes(dag->plan->residues, type) * panel.depth;
    const struct shape size = {panel.vectors * each / (int64_t)sizeof(double), 1};
    return scratch_matrix(dag, YOKE_F64, size, size);
}

static void take(struct sequence *s, struct residue_work *w, enum residue_step step)
{
    w->step = step;
    sequence_run(s, kernels_of(s->call)->residues, (struct blocks){0},
                 (struct parameters){.state = w});
}

static void point_at(struct residue_work *w, struct block x, int64_t row, int64_t col)
{
    w->x = x.data;
    w->rows = x.rows;
    w->cols = x.cols;
    w->ld = x.ld;
    w->row = row;
    w->col = col;
}

/* Returns why the operation has stopped using residues, or 0. It stops if one of these tasks falls
 * back to a core, which is far faster with its FP units. */
static enum residue_verdict check_given_up(const struct kernel_call *call)
{
    const bool is_forced = call->op->request.settings.arithmetic == ARITHMETIC_INT8;
    if (call->processor == CPU && !is_forced && !call->op->residues_given_up)
        call->op->residues_given_up = RESIDUES_WITHOUT_ROOM;
    return call->op->residues_given_up;
}

/* The operation stops using residues once refusals have wasted more than accepted blocks have
 * saved. That follows the tasks' timing. A refusal wastes its conversions and guard, and any help
 * from the cores. */
static void keep_account(const struct kernel_call *call, enum residue_verdict verdict, double flops)
{
    struct operation *op = call->op;
    const struct residue_plan plan = op->plan.residues;
    const double saved = 1 - plan.ratio, wasted = plan.ratio / 7 + plan.rival - 1;
    const long change = (long)(flops * (verdict == RESIDUES_ACCEPTED ? saved : -wasted));
    const long balance = atomic_fetch_add(&op->residue_balance, change) + change;
    if ((double)balance < -plan.stake && change < 0 && may_give_up_residues(&op->request))
        op->residues_given_up = verdict;
}

/* A few vectors at a time are gathered, so that each is contiguous. */
static const char *run_convert(struct kernel_call *call)
{
    enum { AT_ONCE = 1024 };
    const struct block x = call->a;
    if (check_given_up(call))
        return NULL;
    struct residue_work w = {basis_for(call, x.type), .type = x.type,
                             panel_of(call->c.data, x.cols, x.rows)};
    struct sequence s = {.call = call};
    const struct block room = sequence_workspace(&s, x.type, x.rows, smaller(AT_ONCE, x.cols));
    for (int64_t first = 0; first < x.cols && !s.error; first += AT_ONCE) {
        const struct block some = block_part(room, 0, 0, x.rows, smaller(AT_ONCE, x.cols - first));
        sequence_copy(&s, YOKE_ALL, WINDOW(x, 0, first, x.rows, some.cols), some);
        point_at(&w, some, 0, first);
        take(&s, &w, CONVERT_VECTORS);
    }
    return sequence_end(&s);
}

void submit_to_residues(struct dag *dag, struct view x, struct view residues)
{
    static const struct codelet codelet = {"residues", run_convert, BULK,
                                           .needs = KERNEL(residues)};
    task_submit(dag, &codelet, &(struct arguments){.a = x, .c = residues}, 0, true);
}

static enum residue_verdict consult_guard(struct sequence *s, struct residue_work *w,
                                          struct block c)
{
    w->verdict = &s->call->info->code;
    w->strip = w->b.vectors;
    point_at(w, c, 0, 0);
    take(s, w, MULTIPLY_PLANES);
    take(s, w, GUARD_ENTRIES);
    const enum residue_verdict verdict = *w->verdict;
    *w->verdict = 0;
    return residues_are_unguarded ? RESIDUES_ACCEPTED : verdict;
}

static void multiply_strip(struct sequence *s, struct residue_work *w, struct block c)
{
    int32_t *const sums = w->sums;
    for (w->plane = 1; w->plane <= w->basis.count * planes_a_modulus(c.type); w->plane++) {
        take(s, w, MULTIPLY_PLANES);
        w->sums += w->a.vectors * w->strip;
    }
    w->sums = sums;
    const int64_t end = smaller(w->strip_start + w->strip, c.cols);
    struct block piece = {0};
    for (int64_t col = w->strip_start; col < end && !s->error; col += piece.cols)
        for (int64_t row = 0; row < c.rows; row += piece.rows) {
            piece = block_piece(c, row, col);
            piece.cols = smaller(piece.cols, end - col);
            point_at(w, piece, row, col);
            take(s, w, REBUILD_ENTRIES);
            s->has_put_back |= !s->error;
        }
}

/* A block that gets no workspace is refused too. */
static enum residue_verdict try_residues(struct sequence *s)
{
    const struct kernel_call *call = s->call;
    const bool turns = call->c.transposed;
    const struct block c = block_as_stored(call->c);
    const yoke_scalar alpha = call->with.alpha, beta = call->with.beta;
    struct residue_work w = {basis_for(call, c.type),
                             .type = c.type,
                             panel_of((turns ? call->e : call->d).data, c.rows, call->a.cols),
                             panel_of((turns ? call->d : call->e).data, c.cols, call->a.cols),
                             .alpha = number_of(creal(alpha), cimag(alpha)),
                             .beta = number_of(creal(beta), cimag(beta))};
    /* The sums of all the planes are kept, so the columns go in strips. */
    const int64_t width =
        smaller(w.b.vectors,
                round_up(divide_up(call->op->plan.residues.block, is_complex(c.type) ? 4 : 2), 16));
    w.sums = sequence_memory(s, w.a.vectors * width * w.basis.count * planes_a_modulus(c.type) *
                                    sizeof *w.sums);
    const enum residue_verdict verdict = w.sums ? consult_guard(s, &w, c) : RESIDUES_WITHOUT_ROOM;
    for (; verdict == RESIDUES_ACCEPTED && w.strip_start < c.cols; w.strip_start += width) {
        w.strip = smaller(width, w.b.vectors - w.strip_start);
        multiply_strip(s, &w, c);
    }
    return verdict;
}

static const char *run_product(struct kernel_call *call)
{
    const struct block c = call->c;
    const double flops = flops_of(c.type, (double)c.rows * (double)c.cols * (double)call->a.cols);
    struct sequence s = {.call = call};
    enum residue_verdict verdict = check_given_up(call);
    if (!verdict) {
        verdict = try_residues(&s);
        const char *error = sequence_end(&s);
        if (error && (error != kernel_out_of_memory || verdict == RESIDUES_ACCEPTED))
            return error;
        keep_account(call, verdict, flops);
    }
    profile_note_residues(verdict, flops);
    if (verdict == RESIDUES_ACCEPTED) {
        counter_add(INT8_FLOPS, flops);
        return NULL;
    }
    s = (struct sequence){.call = call};
    s.has_put_back = sequence_product(&s, call->with.alpha, call->a, call->b, call->with.beta, c);
    return sequence_end(&s);
}

void submit_residue_product(struct dag *dag, const struct arguments *all)
{
    static const struct codelet codelet = {"int8",
                                           run_product,
                                           BULK,
                                           .workspace = 1,
                                           .writes_only_c = true,
                                           .in_steps = true,
                                           .needs = KERNEL(residues)};
    task_submit(dag, &codelet, all,
                flops_of(type_of(all->c), element_count(all->c) * (double)all->a.cols),
                all->with.beta == 0);
}
