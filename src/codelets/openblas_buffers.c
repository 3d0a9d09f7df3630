/* Most routines of OpenBLAS borrow a buffer from a table behind one lock, and with small matrices
 * the cores do little but wait for it. The linker sends those calls here (--wrap, in the Makefile),
 * and each worker keeps the first buffer that it gets. */
#include <stdbool.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
void *__real_blas_memory_alloc(int position);
void __real_blas_memory_free(void *buffer);

static _Thread_local struct {
    void *buffer;
    bool lent;
} own;

void *__wrap_blas_memory_alloc(int position)
{
    if (own.lent)
        return __real_blas_memory_alloc(position);
    if (!own.buffer)
        own.buffer = __real_blas_memory_alloc(position);
    own.lent = true;
    return own.buffer;
}

void __wrap_blas_memory_free(void *buffer)
{
    if (buffer == own.buffer)
        own.lent = false;
    else
        __real_blas_memory_free(buffer);
}
// NOLINTEND(bugprone-reserved-identifier)

/* It stands in for OpenBLAS's destructor (--defsym), which runs before the engine's and would free
 * the buffers under the tasks of an exit handler or of another thread. */
void openblas_keep_buffers(void)
{
}
