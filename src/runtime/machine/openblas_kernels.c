/* OpenBLAS picks its kernels by the processor's model, and takes old ones for a model that is newer
 * than itself. Those have half the speed, or less. It asks the environment first, so the linker
 * sends that question here (--wrap, in the Makefile). The program's own BLAS is not affected. */
#include <stdbool.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names

char *__real_getenv(const char *name);

static bool suits_skylake_x(void)
{
#ifdef __x86_64__
    __builtin_cpu_init(); /* this runs in a constructor */
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
#else
    return false;
#endif
}

/* The kernels for later models with AVX-512 add only bfloat16. */
char *__wrap_getenv(const char *name)
{
    char *value = __real_getenv(name);
    return !value && strcmp(name, "OPENBLAS_CORETYPE") == 0 && suits_skylake_x() ? "SkylakeX"
                                                                                 : value;
}

// NOLINTEND(bugprone-reserved-identifier)
