/* An interpreter with no BLAS of its own: host MODULE WORD [MODULE WORD]... loads each module
 * privately and has it act. For the word "probe" it examines a BLAS as libblastrampoline does. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <complex.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define CALL(result, name, ...) ((result(*)(const void *, ...))dlsym(library, name))(__VA_ARGS__)

static void probe(void *library)
{
    const int64_t length = 3 - (INT64_C(1) << 32), one = 1, two = 2, zero = 0;
    const float half[] = {0.5F, 0.5F};
    const double complex z = 2 * I;
    int64_t info = 0, version[3] = {0};
    int32_t index = CALL(int32_t, "isamax_", &length, (const float[]){1, 2, 1}, &one);
    CALL(void, "dpotrf_", "U", &two, (double[4]){0}, &zero, &info);
    CALL(void, "ilaver_", &version[0], &version[1], &version[2]);
    printf("isamax %d, info %#llx, LAPACK %d, dots %g %g %g\n", index, (long long)info,
           (int)version[0], CALL(float, "sdot_", &one, half, &one, half, &one),
           crealf(CALL(float complex, "cdotc_", &one, half, &one, half, &one)),
           creal(CALL(double complex, "zdotc_", &one, &z, &one, &z, &one)));
}

/* The words of the pivots and of info show the width that was written. */
static void solve_by(void *library, const char *name)
{
    int64_t two = 2, one = 1, pivots[2] = {0}, info = -1;
    double a[] = {0, 2, 4, 0}, b[] = {8, 6};
    ((void (*)(const void *, ...))dlsym(library, name))(&two, &one, a, &two, pivots, b, &two,
                                                        &info);
    bool narrow = pivots[0] == 0x200000002 && pivots[1] == 0 && info == -(INT64_C(1) << 32);
    bool wide = pivots[0] == 2 && pivots[1] == 2 && info == 0;
    puts(narrow ? "narrow" : wide ? "wide" : "WRONG");
}

static void *solve_by_tail_call(void *library)
{
    solve_by(library, "solve");
    return NULL;
}

static void solve_on_threads(void *library)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, solve_by_tail_call, library);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

/* More often than there are stubs, and each time at another address. */
static void reload(void *library, const char *path)
{
    for (int i = 0; i < 5000; i++) {
        Dl_info module;
        dladdr(dlsym(library, "solve"), &module);
        dlclose(library);
        (void)mmap(module.dli_fbase, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        library = dlopen(path, RTLD_NOW);
    }
}

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        const char *word = argv[i + 1];
        void *library =
            dlopen(argv[i], (getenv("LAZY") ? RTLD_LAZY : RTLD_NOW) |
                                (strcmp(word, "share") == 0 ? RTLD_GLOBAL : RTLD_LOCAL));
        if (!library)
            return puts(dlerror()) >= 0;
        if (strcmp(word, "probe") == 0)
            probe(library);
        else if (strcmp(word, "unload") == 0)
            dlclose(library), dlclose(library);
        else if (strcmp(word, "jump") == 0) /* no module has imported what this finds */
            solve_by(RTLD_DEFAULT, "dgesv_");
        else if (strcmp(word, "tail") == 0)
            solve_by_tail_call(library);
        else if (strcmp(word, "threads") == 0)
            solve_on_threads(library);
        else if (strcmp(word, "reload") == 0)
            reload(library, argv[i]);
        else if (strcmp(word, "load") != 0 && strcmp(word, "share") != 0)
            CALL(void, "act", word);
    }
    return 0;
}
