/* Each BLAS's function for its count of threads. */
#include "program_threads.h"

#include "libraries.h"
#include "runtime/base/base.h"

#include <stdio.h>

static thread_counter *of_openblas(const struct library *library, const char *prefix,
                                   const char *suffix)
{
    enum { WITH_OPENMP = 2 };
    char name[48];
    snprintf(name, sizeof name, "%sopenblas_get_num_threads%s", prefix, suffix);
    thread_counter *counter = library_symbol(library, name);
    if (!counter)
        return NULL;
    /* An OpenMP build follows OpenMP's count at each call, and reports only the last call's. */
    snprintf(name, sizeof name, "%sopenblas_get_parallel%s", prefix, suffix);
    int (*threading)(void) = library_symbol(library, name);
    thread_counter *of_openmp = threading && threading() == WITH_OPENMP
                                    ? library_symbol(library, "omp_get_max_threads")
                                    : NULL;
    return of_openmp ? of_openmp : counter;
}

thread_counter *thread_counter_for(const void *routine)
{
    /* The first two stand in front of another BLAS. */
    static const char *const names[] = {"lbt_get_num_threads", "flexiblas_get_num_threads",
                                        "MKL_Domain_Get_Max_Threads", "MKL_Get_Max_Threads",
                                        "bli_thread_get_num_threads"};
    static const char *const prefixes[] = {"", "scipy_"}, *const suffixes[] = {"", "64_", "_64"};
    struct library library;
    if (!library_holding((uintptr_t)routine, &library))
        return NULL;
    thread_counter *counter = NULL;
    for (int i = 0; !counter && i < COUNT_OF(names); i++)
        counter = library_symbol(&library, names[i]);
    for (int i = 0; i < COUNT_OF(prefixes); i++)
        for (int j = 0; !counter && j < COUNT_OF(suffixes); j++)
            counter = of_openblas(&library, prefixes[i], suffixes[j]);
    return counter;
}

/* The others ignore the argument. BLIS gives -1 for its default, which is one thread. */
int thread_count(thread_counter *counter)
{
    enum { MKL_DOMAIN_BLAS = 1 };
    return counter ? (int)larger(1, counter(MKL_DOMAIN_BLAS)) : 0;
}
