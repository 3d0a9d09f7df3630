/* elementwise.cu on the host. The arithmetic is the same code, from elements.h. */
#include "kernels.h"

/* As in_item, whose test for an absent a misleads clang's analyzer. Such an a has no step. */
static struct elementwise item_of(struct elementwise e, int64_t item)
{
    e.a = (const char *)e.a + item * e.a_bytes;
    e.c = (char *)e.c + item * e.c_bytes;
    return e;
}

static void update(void *const *arguments)
{
    const struct elementwise all = ARGUMENT(0, struct elementwise);
    for (int64_t item = 0; item < all.count; item++) {
        if (all.only_failed && all.only_failed[item].code == 0)
            continue;
        const struct elementwise e = item_of(all, item);
        reached(e.c_type, e.c, e.rows, e.cols, 1, e.ldc);
        if (!e.fills && !is_zero(e.alpha))
            reached(e.a_type, e.a, e.rows, e.cols, e.a_down, e.a_across);
        for (int64_t j = 0; j < e.cols; j++)
            for (int64_t i = first_row(&e, j); i < end_row(&e, j); i++)
                update_element(&e, e.a_type, e.c_type, i, j);
    }
}

static void map(void *const *arguments)
{
    const struct elementwise all = ARGUMENT(0, struct elementwise);
    for (int64_t item = 0; item < all.count; item++) {
        const struct elementwise e = item_of(all, item);
        reach(e.a, e.map != MAP_ADD_ROW);
        reached(e.c_type, e.c, e.rows, e.cols, 1, e.ldc);
        for (int64_t j = 0; j < e.cols && !changes_nothing(&e); j++)
            for (int64_t i = first_row(&e, j); i < end_row(&e, j); i++)
                map_element(&e, i, j);
    }
}

static void copy_words(void *const *arguments)
{
    const struct word_copy c = ARGUMENT(0, struct word_copy);
    for (int64_t item = 0; item < c.count; item++) {
        const uint32_t *from = c.from + item * c.from_stride;
        uint32_t *to = c.to + item * c.to_stride;
        reached(YOKE_I32, from, c.rows, c.cols, 1, c.from_ld);
        reached(YOKE_I32, to, c.rows, c.cols, 1, c.to_ld);
        for (int64_t j = 0; j < c.cols; j++)
            memmove(to + j * c.to_ld, from + j * c.from_ld, c.rows * sizeof *to);
    }
}

static void fold_rows(void *const *arguments)
{
    const struct elementwise all = ARGUMENT(0, struct elementwise);
    for (int64_t item = 0; item < all.count; item++) {
        const struct elementwise e = item_with_input(all, item, all.rows, all.cols);
        double *totals = e.c;
        reach(totals, e.rows * sizeof *totals);
        for (int64_t i = 0; i < e.rows; i++)
            totals[i] = fold_two(e.fold, totals[i], fold_row(&e, e.a_type, i, 0, 1));
    }
}

static void scan(void *const *arguments)
{
    const struct elementwise all = ARGUMENT(0, struct elementwise);
    struct kernel_info *info = ARGUMENT(1, struct kernel_info *);
    reach(info, all.count * sizeof *info);
    for (int64_t item = 0; item < all.count; item++, info++) {
        const struct elementwise e = item_with_input(all, item, all.rows, 1);
        int i = 0;
        while (i < e.rows && !has_flaw(&e, i))
            i++;
        if (i < e.rows && (info->code == 0 || info->code > i))
            *info = (struct kernel_info){i + 1, entry_of_a(&e, i, 0).re};
    }
}

static void pass_info(void *const *arguments)
{
    const int *info = ARGUMENT(0, int *);
    struct kernel_info *infos = ARGUMENT(1, struct kernel_info *);
    const int64_t count = ARGUMENT(2, int64_t);
    reach(info, count * sizeof *info);
    reach(infos, count * sizeof *infos);
    for (int64_t i = 0; i < count; i++)
        if (info[i] != 0)
            infos[i].code = info[i];
}

static void list_pointers(void *const *arguments)
{
    void **list = ARGUMENT(0, void **);
    const int64_t step = ARGUMENT(2, int64_t), count = ARGUMENT(3, int64_t);
    reach(list, count * sizeof *list);
    for (int64_t i = 0; i < count; i++)
        list[i] = ARGUMENT(1, char *) + i * step;
}

static void reach_all(const struct stepped *x, int64_t rows, int64_t cols)
{
    if (x->data)
        reached(x->type, x->data, rows, cols, x->down, x->across);
}

static struct combination reached_item(struct combination all, int64_t item)
{
    struct stepped factors[] = {all.alpha_factor, all.beta_factor};
    for (int i = 0; i < COUNT_OF(factors); i++) {
        move_to_item_of(&factors[i], item);
        reach_all(&factors[i], 1, 1);
    }
    const struct combination e = for_item(all, item);
    if (!e.c.data)
        die("%s is given NULL for its output", running_for);
    reach_all(&e.a, e.join == JOIN_PICK_ROWS ? e.length : e.rows,
              e.join == JOIN_PICK_COLS ? e.length : e.cols);
    reach_all(&e.b, e.rows, e.cols);
    return e;
}

static void combine(void *const *arguments)
{
    const struct combination *all = arguments[0];
    for (int64_t item = 0; item < all->count; item++) {
        const struct combination e = reached_item(*all, item);
        reach_all(&e.c, e.rows, e.cols);
        for (int64_t j = 0; j < e.cols; j++)
            for (int64_t i = 0; i < e.rows; i++)
                combine_element(&e, i, j);
    }
}

static void add_up(void *const *arguments)
{
    const struct combination *all = arguments[0];
    for (int64_t item = 0; item < all->count; item++) {
        const struct combination e = reached_item(*all, item);
        reach_all(&e.c, e.cols, 1);
        for (int64_t j = 0; j < e.cols; j++) {
            struct number sum = {0};
            for (int64_t i = 0; i < e.rows; i++)
                sum = plus(sum, term_of(&e, i, j));
            put_in_c(&e, e.c.type, j, 0, sum);
        }
    }
}

const struct host_kernel elementwise_kernels[] = {
    {"combine", combine, {sizeof(struct combination)}},
    {"add_up", add_up, {sizeof(struct combination)}},
    {"update", update, {sizeof(struct elementwise)}},
    {"map", map, {sizeof(struct elementwise)}},
    {"copy_words", copy_words, {sizeof(struct word_copy)}},
    {"fold_rows", fold_rows, {sizeof(struct elementwise)}},
    {"scan", scan, {sizeof(struct elementwise), sizeof(void *)}},
    {"pass_info", pass_info, {sizeof(void *), sizeof(void *), sizeof(int64_t)}},
    {"list_pointers",
     list_pointers,
     {sizeof(void *), sizeof(void *), sizeof(int64_t), sizeof(int64_t)}},
    {0}};
