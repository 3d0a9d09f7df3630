/* In each round, member i and member i + reach are partners. */
#include "teams.h"

#include "codelets/tile/tile_blas.h"
#include "runtime/task/messages.h"
#include "runtime/task/tiling.h"

void team_broadcast(struct run *run, struct team team, struct view view)
{
    FOR_EACH_SPAN (cols, &run->global, transpose(view))
        FOR_EACH_SPAN (rows, &run->global, view) {
            const struct view block = rows_in(cols_in(view, cols), rows);
            for (int reach = 1; reach < team.count; reach *= 2)
                for (int i = 0; i < reach && i + reach < team.count; i++)
                    message_pass(run->local, member_of(team, i), block, member_of(team, i + reach),
                                 block);
        }
}

void team_sum(struct run *run, struct team team, struct view block, struct view spare)
{
    for (int reach = 1; reach < team.count; reach *= 2)
        for (int i = 0; i + reach < team.count; i += 2 * reach) {
            message_pass(run->local, member_of(team, i + reach), block, member_of(team, i), spare);
            if (is_me(run->local, member_of(team, i)))
                submit_add(run->local, (struct parameters){.alpha = 1, .beta = 1, .part = YOKE_ALL},
                           spare, block);
        }
}
