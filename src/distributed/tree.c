/* The envelope has the records of the merges, and then the order of the values. */
#include "tree.h"

#include "teams.h"

#include <string.h>

static int64_t bytes_of_merges(const struct tridiagonal *t)
{
    return (int64_t)sizeof *t->merges << t->depth;
}

struct view tree_envelope(struct dag *dag, const struct tridiagonal *t)
{
    const struct shape size = {
        divide_up(bytes_of_merges(t) + t->order * (int64_t)sizeof *t->ascending, sizeof(double)),
        1};
    return scratch_matrix(dag, YOKE_F64, size, size);
}

static const char *run_pack(struct kernel_call *call)
{
    const struct tridiagonal *t = call->with.state;
    memcpy(call->c.data, t->merges, bytes_of_merges(t));
    memcpy(call->c.data + bytes_of_merges(t), t->ascending, t->order * sizeof *t->ascending);
    return NULL;
}

/* The records point into the arrays, which are c. */
static const char *run_unpack(struct kernel_call *call)
{
    const struct tridiagonal *t = call->with.state;
    memcpy(t->merges, call->a.data, bytes_of_merges(t));
    memcpy(t->ascending, call->a.data + bytes_of_merges(t), t->order * sizeof *t->ascending);
    for (struct node node = {0}; node.level < t->depth; node.level++)
        for (node.index = 0; node.index < INT64_C(1) << node.level; node.index++)
            *merge_of(t, node) = merge_in_column(
                *merge_of(t, node), block_part(call->c, 0, node.level, 1, 1).data, t->order);
    return NULL;
}

/* The band's tile orders the tasks that use the tree. A GPU's wait for a level's arrays instead, so
 * unpacking counts as writing those too. */
void tree_broadcast(struct run *run, int root, struct tridiagonal *t, struct view envelope)
{
    static const struct codelet packing = {.name = "tree", .run = run_pack, .kind = ON_CORES},
                                unpacking = {.name = "tree", .run = run_unpack, .kind = ON_CORES};
    const struct team everyone = all_ranks_from(run, root);
    if (is_me(run->local, root))
        task_submit(run->local, &packing,
                    &(struct arguments){.a = t->band->entries, .c = envelope, .with = {.state = t}},
                    0, true);
    team_broadcast(run, everyone, envelope);
    team_broadcast(run, everyone, left_cols(t->arrays, t->depth));
    if (!is_me(run->local, root))
        task_submit(run->local, &unpacking,
                    &(struct arguments){
                        .a = envelope, .c = t->arrays, .d = t->band->entries, .with = {.state = t}},
                    0, false);
}
