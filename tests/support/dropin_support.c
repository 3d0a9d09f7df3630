/* The libraries are found in the build folder, or by the loader. */
#include "dropin_support.h"

#include <dlfcn.h>
#include <unistd.h>

blas_routine *symbol_in(const char *library, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, ".libs/%s.so.0", library);
    void *handle = dlopen(access(path, F_OK) == 0 ? path : basename(path), RTLD_NOW);
    ck_assert_msg(handle, "%s", dlerror());
    void *symbol = dlsym(handle, name);
    ck_assert_msg(symbol, "%s", dlerror());
    return symbol;
}

blas_routine *routine(yoke_type type, const char *if_real, const char *if_complex)
{
    char name[32];
    snprintf(name, sizeof name, "%s%c%s_%s", type == YOKE_CF32 ? "scipy_" : "",
             "sdcz"[type - YOKE_F32], is_complex(type) ? if_complex : if_real,
             type == YOKE_F64 ? "64_" : "");
    return symbol_in(type == YOKE_CF64 ? "libyoke_blas64" : "libyoke_blas", name);
}

const void *scalar(yoke_type type, double complex value)
{
    return first_of(in_columns(type, constant(1, 1, value)));
}

struct placed in_columns(yoke_type type, struct plain values)
{
    return place(type, YOKE_COL_MAJOR, values);
}

void hand_everything_over(void)
{
    setenv("YOKE_MIN_SIZE", "1", 1);
    setenv("YOKE_TILE", "4", 1);
}

static void *engine(void)
{
    return dlopen("libyoke.so.0", RTLD_NOW | RTLD_NOLOAD);
}

bool engine_is_loaded(void)
{
    return engine();
}

double dropin_counter(const char *name)
{
    return engine() ? ((__typeof__(yoke_counter) *)dlsym(engine(), "yoke_counter"))(name) : 0;
}

bool engine_answered(void)
{
    static double tasks = 1; /* the drop-in's trial of the engine */
    double before = tasks;
    tasks = fmax(1, dropin_counter("cpu_tasks") + dropin_counter("gpu_tasks"));
    return tasks > before;
}

bool product_goes_to_engine(int64_t m, int64_t n, int64_t k)
{
    const yoke_type type = YOKE_F64;
    struct plain a = random_plain(type, m, k), b = random_plain(type, k, n);
    struct placed A = place_f64(a), B = place_f64(b), C = place_f64(constant(m, n, NAN));
    symbol_in("libyoke_blas", "dgemm_")("N", "N", INT(m), INT(n), INT(k), scalar(type, 1),
                                        WITH_LD(A), WITH_LD(B), scalar(type, 0), WITH_LD(C));
    assert_holds(C, product_of(a, b), 10.0 * (double)k);
    return engine_answered();
}

const char *printed(void)
{
    static FILE *file;
    static char text[1024];
    if (!file) {
        file = tmpfile();
        dup2(fileno(file), STDOUT_FILENO);
        dup2(fileno(file), STDERR_FILENO);
    }
    fflush(NULL);
    ssize_t length = pread(fileno(file), text, sizeof text - 1, 0);
    text[larger(0, length)] = '\0';
    return text;
}
