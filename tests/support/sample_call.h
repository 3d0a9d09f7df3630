/* A small valid call of any routine of the table. */
#pragma once

#include "routines/table.h"

enum { SAMPLE_ORDER = 6, MOST_SAMPLE_MATRICES = 8 };

/* Set the first three, and zero the rest. The matrices are made at the first call, and wrap
 * `bytes`.
 */
struct sample {
    enum routine_id routine;
    yoke_type type;
    int64_t count; /* of the items */

    yoke_matrix *matrices[MOST_SAMPLE_MATRICES];
    int64_t used;
    _Alignas(16) char bytes[1 << 17];
};

/* Makes the matrices that are missing, and submits the call unless it is only to `prepare`. */
yoke_future *sample_call(struct sample *sample, bool prepare);
void sample_unwrap(struct sample *sample);

/* Whether the name is in a list that has a space on both sides of each. */
bool is_among(const char *name, const char *list);
