/* Broadcasts and sums among some of the ranks, by binomial trees. Every rank makes every call. The
 * views are local, and have the same size and tiles on all the members. */
#pragma once

#include "spmd.h"

/* The ranks base + i step, for i below count. The trees begin at i = head. */
struct team {
    int base, step, count, head;
};

static inline struct team all_ranks_from(const struct run *run, int head)
{
    return (struct team){0, 1, run->local->request->communicator->size, head};
}

/* The grid row or column that is that line of the axis. Its head is the nearest to `rank`. */
static inline struct team line_from(const struct axis *axis, const struct axis *other, int line,
                                    int rank)
{
    return (struct team){line * axis->rank_step, other->rank_step, other->lines,
                         line_of_rank(other, rank)};
}

static inline int member_of(struct team team, int i)
{
    return team.base + (team.head + i) % team.count * team.step;
}

void team_broadcast(struct run *run, struct team team, struct view view);

/* The head's block becomes the sum of all. Both views lie within a tile, and have one size. */
void team_sum(struct run *run, struct team team, struct view block, struct view spare);
