/* Scaled add and fill, over all of a matrix or one of its triangles. */
#include "algorithms.h"

#include "codelets/tile/panels.h"
#include "codelets/tile/tile_blas.h"
#include "parts.h"

static void for_each_tile(struct dag *dag, const struct arguments *args, bool fills)
{
    struct view source = fills || args->with.alpha == 0 ? (struct view){0} : args->a;
    struct cuts m = CUT_ROWS(dag, args->c, source);
    struct cuts n = CUT_ROWS(dag, transpose(args->c), transpose(source));
    struct tiled a = {source, m, n}, c = {args->c, m, n};
    for (int64_t j = 0; j < n.count; j++)
        for (int64_t i = 0; i < m.count && !dag_stopped(dag); i++) {
            bool all_above = m.at[i + 1] <= n.at[j], all_below = m.at[i] >= n.at[j + 1];
            struct parameters with = args->with;
            if (with.part == YOKE_LOWER ? all_above : with.part == YOKE_UPPER && all_below)
                continue;
            with.part = all_above || all_below ? YOKE_ALL : with.part;
            with.row = m.at[i];
            with.col = n.at[j];
            if (fills)
                submit_fill(dag, with, tile(c, i, j));
            else
                submit_add(dag, with, tile(a, i, j), tile(c, i, j));
        }
}

void scaled_add(struct dag *dag, const struct arguments *args)
{
    if (args->with.alpha != 0 || args->with.beta != 1)
        for_each_tile(dag, args, false);
}

void fill(struct dag *dag, const struct arguments *args)
{
    for_each_tile(dag, args, true);
}

void copy_part(struct dag *dag, yoke_uplo part, struct view from, struct view to)
{
    scaled_add(dag, &(struct arguments){.a = from, .c = to, .with = {.alpha = 1, .part = part}});
}

void add_multiple(struct dag *dag, double factor, struct view from, struct view to)
{
    scaled_add(dag, &(struct arguments){.a = from,
                                        .c = to,
                                        .with = {.alpha = factor, .beta = 1, .part = YOKE_ALL}});
}

void set_to_identity_times(struct dag *dag, double diagonal, struct view c)
{
    fill(dag, &(struct arguments){.c = c, .with = {.beta = diagonal, .part = YOKE_ALL}});
}

void copy_with_zeros(struct dag *dag, yoke_uplo part, struct view from, struct view to)
{
    set_to_identity_times(dag, 0, to);
    copy_part(dag, part, from, to);
}

void store_integer(struct dag *dag, int64_t value, struct view to)
{
    if (to.storage)
        submit_map(dag, (struct parameters){.map = MAP_ADD_ROW, .row = value}, (struct view){0},
                   to);
}
