/* runtime/engine: prefaulting the pages of an output. */
#include "../support/support.h"

#include "runtime/engine/engine.h"
#include "runtime/engine/planner.h"
#include "runtime/matrix/storage.h"
#include "runtime/operation/operation.h"

#include <sys/mman.h>
#include <unistd.h>

START_TEST(a_fresh_output_gets_its_pages_and_keeps_its_values)
{
    const int64_t page = getpagesize(), rows = 2 * page / 8, ld = 2 * rows, cols = 20 * MIB / page;
    double *memory =
        mmap(NULL, ld * cols * 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, ld * cols * 8, MADV_NOHUGEPAGE);
    memory[ld] = 1.0 / 3;
    yoke_matrix *C = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, rows, cols, memory, ld);
    struct operation op = {
        .request = {.operands = {{.view = C->view, .writes = true}}, .operand_count = 1},
        .pending = 1};
    resources.staging_threads = 14;
    prefault_outputs(&op);
    while (op.pending > 1)
        nap(1000);
    ck_assert_int_eq(resident_pages((char *)memory, 4 * cols), 2 * cols); /* but not the gaps */
    ck_assert(memory[ld] == 1.0 / 3 && memory[0] == 0);
}
END_TEST

SUITE(engine, DEFAULT_MODE, ONCE(a_fresh_output_gets_its_pages_and_keeps_its_values));
