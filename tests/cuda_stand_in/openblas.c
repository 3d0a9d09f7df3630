/* Keeps the stand-in's private OpenBLAS to the executor's thread, and alive until the end. */
#include "parts.h"

void openblas_set_num_threads(int count);
int blas_thread_shutdown_(void);

/* The archive is linked last, so its own constructor has not run yet. It runs only once. */
void gotoblas_init(void);

__attribute__((constructor)) static void stop_its_threads(void)
{
    gotoblas_init();
    openblas_set_num_threads(1);
    blas_thread_shutdown_();
}

/* The linker puts this in place of OpenBLAS's destructor, since streams may run during exit. */
void keep_openblas(void)
{
}

void xerbla_(const char *routine, const int *position, int length)
{
    die("%s: argument %d of %.*s is invalid", running_for, *position, length, routine);
}
