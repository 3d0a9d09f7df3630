/* elimination.cu on the host. Rows go from the last, which the cores' version never tries. */
#include "kernels.h"

#include "codelets/common/elimination_steps.h"

ELEMENT_FUNCTION int fetch_column(yoke_type type, const struct elimination *e, int index, int slot)
{
    int best = -1;
    for (int i = e->progress.first; i < e->progress.end; i++) {
        struct number x = symmetric_entry(type, e, i, index);
        for (int j = 0; j < e->progress.width; j++)
            x = less(x, times(mirror_of(e, load(type, e->w, index + j * e->ld)),
                              load(type, e->l, i + j * e->ld)));
        store(type, e->fetched, i + slot * e->ld,
              number_of(x.re, i == index && e->hermitian ? 0 : x.im));
        if (i != index && (best < 0 || size_at(type, e, i, slot) > size_at(type, e, best, slot)))
            best = i;
    }
    return best;
}

ELEMENT_FUNCTION int largest_square(const struct elimination *e, struct square_norm *largest)
{
    int best = -1;
    *largest = (struct square_norm){-INFINITY, 0};
    for (int i = e->progress.end - 1; i >= e->progress.first; i--) {
        largest->now = fmax(largest->now, e->squares[i].now);
        largest->at_first = fmax(largest->at_first, e->squares[i].at_first);
        best = best < 0 || e->squares[i].now == largest->now ? i : best;
    }
    return best;
}

ELEMENT_FUNCTION void take_step(yoke_type type, const struct elimination *e,
                                const struct elimination_step *step)
{
    for (int i = e->progress.end - 1; i >= e->progress.first; i--)
        eliminate_row(type, e, step, i);
    for (int j = 0; j < e->progress.width; j++)
        swap_in_panel(type, e, step, j);
}

static void eliminate(void *const *arguments)
{
    struct elimination e = ARGUMENT(0, struct elimination);
    reached(e.type, e.a, e.order, e.order, 1, e.lda);
    reached(e.type, e.l, e.order, ELIMINATION_PANEL + 1, 1, e.ld);
    reached(e.type, e.w, e.order, ELIMINATION_PANEL + 1, 1, e.ld);
    reached(e.type, e.fetched, e.order, 2, 1, e.ld);
    reach(e.pivots, e.steps * sizeof *e.pivots);
    reach(e.board, sizeof *e.board);
    for (int j = 0; j < e.order && e.progress.width == 0; j++)
        if (e.squares)
            note_square(e.type, &e, j);
        else if (!is_finite_column(e.type, &e, j, 0, 1))
            e.progress.has_ended = e.progress.has_flaw = true;
    WITH_CONSTANT_TYPE(e.type, eliminate_panel, &e);
    e.board->progress = e.progress;
}

const struct host_kernel elimination_kernels[] = {
    {"eliminate", eliminate, {sizeof(struct elimination)}}, {0}};
