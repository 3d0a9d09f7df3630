/* An interpreter with no BLAS of its own: host MODULE WORD [MODULE WORD]... loads each module
 * privately and has it act. For the word "probe" it examines a BLAS as libblastrampoline does. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <complex.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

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

/* As after a tail call in the module, the routine returns to code that has no BLAS. */
static void jump_past(void)
{
    void *library = RTLD_DEFAULT;
    int64_t two = 2, one = 1, pivots[2], info = -1;
    double a[] = {0, 2, 4, 0}, b[] = {8, 6};
    CALL(void, "dgesv_", &two, &one, a, &two, pivots, b, &two, &info);
    printf("info %#llx\n", (long long)info);
}

int main(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i += 2) {
        void *library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        if (!library)
            return puts(dlerror()) >= 0;
        if (strcmp(argv[i + 1], "probe") == 0)
            probe(library);
        else if (strcmp(argv[i + 1], "unload") == 0)
            dlclose(library), dlclose(library);
        else if (strcmp(argv[i + 1], "jump") == 0)
            jump_past();
        else if (strcmp(argv[i + 1], "load") != 0)
            CALL(void, "act", argv[i + 1]);
    }
    return 0;
}
