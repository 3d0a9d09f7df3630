/* Faults in every routine of the table, of which the random programs call only some. */
#include "faults.h"

#include "../support/sample_call.h"
#include "api/routes.h"
#include "codelets/common/kernels.h"
#include "runtime/base/base.h"

#include <stdio.h>
#include <string.h>

static struct sample sample, before, expected;
static long faults, mismatches;

static yoke_status call_afresh(bool under_faults, bool *struck)
{
    memcpy(sample.bytes, before.bytes, sample.used);
    for (int i = 0; i < MOST_SAMPLE_MATRICES; i++)
        if (sample.matrices[i])
            yoke_clear(sample.matrices[i]);
    if (under_faults)
        faults_begin(faults % 3 == 0);
    yoke_future *future = sample_call(&sample, false);
    const yoke_status status = yoke_wait(future);
    *struck = faults_end() && under_faults;
    yoke_release(future);
    return status;
}

static bool is_allowed(yoke_status status, bool struck)
{
    const struct sample *wanted = status == YOKE_OK ? &expected : &before;
    if (status == YOKE_OK || (struck && status == YOKE_OUT_OF_MEMORY))
        return memcmp(sample.bytes, wanted->bytes, sample.used) == 0;
    return struck && status == YOKE_SYSTEM_ERROR;
}

static void try_routine(const struct needs *needs, yoke_type type, int count)
{
    bool struck;
    sample = (struct sample){needs->routine, type, count};
    sample_call(&sample, true);
    before = sample;
    call_afresh(false, &struck);
    expected = sample;
    faults_forget();
    for (struck = true; struck; faults += struck) {
        const yoke_status status = call_afresh(true, &struck);
        if (!is_allowed(status, struck) && ++mismatches <= 20)
            printf("%s of %d: status %d after fault %ld, or wrong bytes\n", needs->operation, count,
                   status, faults);
    }
    sample_unwrap(&sample);
}

long each_routine_under_faults(int first, int end)
{
    yoke_set("devices", "cpu"); /* a task that a GPU cannot start gets other bits on the cores */
    yoke_set("reproducible", "1");
    yoke_set("tile", "4");
    for (int i = first; i < smaller(end, ROUTINE_COUNT); i++) {
        const struct needs *needs = &routine_needs[i];
        const yoke_type type = needs->types_refused >> YOKE_F64 & 1 ? YOKE_CF64 : YOKE_F64;
        for (int tiled = 0; tiled <= !!(needs->kernels & (KERNEL(syev) | KERNEL(gesvd))); tiled++) {
            yoke_set("eigensolver", tiled ? "tiled" : "library");
            try_routine(needs, type, 1);
        }
        if (needs->library != SPARSE_LIBRARY)
            try_routine(needs, type, 2);
    }
    printf("%ld faults at %d sites\n", faults, faults_site_count());
    return mismatches;
}
