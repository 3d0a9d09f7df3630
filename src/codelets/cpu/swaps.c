/* Row swaps on a core. */
#include "memory_bound.h"

#include "codelets/common/elements.h"

#include <string.h>

ELEMENT_FUNCTION void swap_elements(char *one, char *other, int64_t bytes)
{
    char saved[sizeof(yoke_scalar)];
    memcpy(saved, one, bytes);
    memcpy(one, other, bytes);
    memcpy(other, saved, bytes);
}

/* For a plain c in several tiles. Locating a row takes divisions, so all columns share it. */
ELEMENT_FUNCTION void swap_rows_of_pieces(const struct kernel_call *call, int64_t bytes)
{
    enum { RUN = 64 };
    const struct elementwise pivots = elementwise_over_a(call);
    for (int64_t done = 0; done < pivots.rows; done += RUN) {
        struct block ones[RUN], others[RUN];
        int count = 0;
        for (int64_t step = done; step < smaller(done + RUN, pivots.rows); step++) {
            int64_t i = call->with.backward ? pivots.rows - 1 - step : step;
            ones[count] = block_piece(call->c, pivots.row + i, 0);
            others[count] = block_piece(call->c, swap_partner(&pivots, i), 0);
            count += ones[count].data != others[count].data;
        }
        for (int64_t j = 0; j < call->c.cols; j++)
            for (int i = 0; i < count; i++)
                swap_elements(ones[i].data + j * ones[i].ld * bytes,
                              others[i].data + j * others[i].ld * bytes, bytes);
    }
}

/* A band of columns at a time: many of their cache misses are then under way at once. */
ELEMENT_FUNCTION void swap_rows_of(const struct kernel_call *call, int64_t bytes)
{
    if (call->c.multi) {
        swap_rows_of_pieces(call, bytes);
        return;
    }
    const struct elementwise pivots = elementwise_over_a(call);
    const struct block c = call->c;
    const int64_t down = block_step_down(c) * bytes, across = block_step_across(c) * bytes;
    const int64_t band = c.transposed ? c.cols : 4;
    for (int64_t left = 0; left < c.cols; left += band)
        for (int64_t step = 0; step < pivots.rows; step++) {
            int64_t i = call->with.backward ? pivots.rows - 1 - step : step;
            char *one = c.data + (pivots.row + i) * down;
            char *other = c.data + swap_partner(&pivots, i) * down;
            for (int64_t j = left; one != other && j < smaller(left + band, c.cols); j++)
                swap_elements(one + j * across, other + j * across, bytes);
        }
}

const char *cpu_laswp(const struct kernel_call *call)
{
    if (element_bytes(call->c.type) == 4)
        swap_rows_of(call, 4);
    else if (element_bytes(call->c.type) == 8)
        swap_rows_of(call, 8);
    else
        swap_rows_of(call, 16);
    return NULL;
}
