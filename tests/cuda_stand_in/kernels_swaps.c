/* The kernels that swap rows or sort, on the host. */
#include "kernels.h"
#include "runtime/device/cuda/copy_kernel.h"

static void locate(const struct pieces *pieces, int64_t row, struct row_address *address)
{
    for (const struct piece *piece = pieces->of; piece < pieces->of + pieces->count; piece++)
        if (row >= piece->first_row && row < piece->end_row)
            *address = (struct row_address){
                piece->top.first + (row - piece->first_row) * piece->down, piece->top.step};
}

static void find_moves(void *const *arguments)
{
    const struct elementwise e = ARGUMENT(0, struct elementwise);
    struct move *moves = ARGUMENT(3, struct move *);
    reached(e.a_type, e.a, e.rows, 1, e.a_down, 0);
    reach(moves, 2 * e.rows * sizeof *moves);
    for (int64_t move = 0; move < 2 * e.rows; move++) {
        int64_t to = move < e.rows ? e.row + move : swap_partner(&e, move - e.rows), from = to;
        for (int64_t step = 0; step < e.rows; step++) {
            int64_t undone = ARGUMENT(1, bool) ? step : e.rows - 1 - step;
            int64_t one = e.row + undone, other = swap_partner(&e, undone);
            from = from == one ? other : from == other ? one : from;
        }
        locate(arguments[2], from, &moves[move].from);
        locate(arguments[2], to, &moves[move].to);
    }
}

static void make_moves(void *const *arguments)
{
    const struct moves moves = ARGUMENT(0, struct moves);
    const int64_t size = moves.element_bytes;
    const struct move *list = moves.list;
    char *held = moves.held;
    reach(list, moves.count * sizeof *list);
    reach(held, moves.count * moves.teams * moves.band * size);
    for (int64_t i = 0; i < moves.count; i++)
        if (list[i].from.first != list[i].to.first)
            reach(list[i].to.first, ((moves.cols - 1) * list[i].to.step + 1) * size);
    for (int64_t j = 0; j < moves.cols; j++) {
        for (int64_t i = 0; i < moves.count; i++)
            if (list[i].from.first != list[i].to.first)
                memcpy(held + i * size, list[i].from.first + j * list[i].from.step * size, size);
        for (int64_t i = 0; i < moves.count; i++)
            if (list[i].from.first != list[i].to.first)
                memcpy(list[i].to.first + j * list[i].to.step * size, held + i * size, size);
    }
}

static void swap_in_items(void *const *arguments)
{
    const struct item_swaps s = ARGUMENT(0, struct item_swaps);
    for (int64_t item = 0; item < s.pivots.count; item++) {
        const struct elementwise e = item_with_input(s.pivots, item, s.pivots.rows, 1);
        const struct matrix c = reached(e.c_type, e.c, s.rows, s.cols, s.down, s.across);
        for (int64_t step = 0; step < e.rows; step++) {
            int64_t i = s.backward ? e.rows - 1 - step : step, other = swap_partner(&e, i);
            if (other >= 0 && other < s.rows)
                swap_rows(c, e.row + i, other);
        }
    }
}

/* Row i goes with value i. */
static struct matrix sorted_part(const struct spectra *all, const struct strided *part, int item)
{
    const yoke_type type = part == &all->values ? all->value_type : all->type;
    const int64_t cols = part == &all->values ? 1 : part->data ? all->order : 0;
    const bool by_columns = part == &all->columns;
    return reached(type, (char *)part->data + item * part->stride * element_bytes(type), all->order,
                   cols, by_columns ? part->ld : 1, by_columns ? 1 : part->ld);
}

static void sort(void *const *arguments)
{
    const struct spectra *all = arguments[0];
    for (int item = 0; item < all->count; item++) {
        const struct matrix values = sorted_part(all, &all->values, item);
        for (int i = 0; i < all->order; i++)
            for (int j = i + 1; j < all->order; j++) {
                double rise = creal(get(values, j, 0) - get(values, i, 0));
                if (all->descending ? rise > 0 : rise < 0) {
                    swap_rows(values, i, j);
                    swap_rows(sorted_part(all, &all->columns, item), i, j);
                    swap_rows(sorted_part(all, &all->rows, item), i, j);
                }
            }
    }
}

static void copy_triangle(void *const *arguments)
{
    const struct triangle_copy *c = arguments[0];
    for (int64_t col = c->cols.first; col < c->cols.end; col++) {
        const int64_t first = larger(c->rows.first, c->diagonals.first + col) * c->words;
        const int64_t bytes = (smaller(c->rows.end, c->diagonals.end + col) * c->words - first) * 4;
        if (bytes <= 0)
            continue;
        reach(c->from + col * c->from_ld + first, bytes);
        reach(c->to + col * c->to_ld + first, bytes);
        memcpy(c->to + col * c->to_ld + first, c->from + col * c->from_ld + first, bytes);
    }
}

const struct host_kernel swap_kernels[] = {
    {"copy_triangle", copy_triangle, {sizeof(struct triangle_copy)}},
    {"find_moves",
     find_moves,
     {sizeof(struct elementwise), sizeof(bool), sizeof(struct pieces), sizeof(void *)}},
    {"make", make_moves, {sizeof(struct moves)}},
    {"swap_rows", swap_in_items, {sizeof(struct item_swaps)}},
    {"sort", sort, {sizeof(struct spectra)}},
    {0}};
