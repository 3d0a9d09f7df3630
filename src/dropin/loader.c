/* Loads and starts the engine without a lock, so that neither a fork nor the dynamic loader's own
 * lock can leave a caller stuck. Threads that race each load it, and the first to finish wins. */
#include "loader.h"

#include "dropin/binding/fork_gate.h"
#include "dropin/binding/libraries.h"
#include "ending.h"
#include "runtime/base/fork.h"
#include "waiting.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ENGINE "libyoke.so.0"

/* The engine cannot start while its caller is in a constructor that dlopen runs. */
enum { PATIENCE_SECONDS = 10 };

static struct engine {
    struct api api;
    yoke_matrix *trial_matrix;
    yoke_future *trial; /* tells a failed start from a failure in the middle of a call */
} * _Atomic engine;

static atomic_bool touched, started, closed, impatient, has_gpu;

/* The child has none of the engine's threads. */
IN_FORKED_CHILD(close_if_touched)
{
    closed = closed || touched;
}

/* The program's, or the one beside this library, or else one that the loader can find. */
static void *open_engine(void)
{
    void *handle = dlopen(ENGINE, RTLD_NOW | RTLD_NOLOAD);
    handle = handle ? handle : library_open_beside(ENGINE);
    return handle ? handle : dlopen(ENGINE, RTLD_NOW | RTLD_LOCAL);
}

static bool find_functions(struct api *api)
{
    hold_forks();
    void *handle = open_engine();
    bool found = handle;
#define FIND(name) found = found && (api->name = dlsym(handle, "yoke_" #name));
    API(FIND)
#define ROUTINE(ID, name, ...) FIND(name)
#include "routines/table.def"
    dlerror();
    fork_gate_go_first();
    allow_forks();
    return found;
}

static struct engine *load(void)
{
    struct engine *loaded = malloc(sizeof *loaded);
    if (loaded && find_functions(&loaded->api))
        return loaded;
    free(loaded);
    closed = true;
    return NULL;
}

static void begin_start(struct engine *loaded)
{
    const struct api *yoke = &loaded->api;
    struct engine *none = NULL;
    loaded->trial_matrix = yoke->new (YOKE_F64, 1, 1);
    loaded->trial = yoke->laset(YOKE_ALL, 1, 1, loaded->trial_matrix);
    atomic_compare_exchange_strong(&engine, &none, loaded);
    ending_watch();
}

/* Prints the engine's message, less the trial call's name and the advice on its output. */
static void name_bad_setting(const char *message)
{
    const char *start = strchrnul(message, ' '), *end = strstr(start, " (the output");
    fprintf(stderr, "yoke: the program's own BLAS is used, since%.*s\n",
            (int)(end ? end - start : INT_MAX), start);
}

static void await_start(void)
{
    static atomic_flag concluded = ATOMIC_FLAG_INIT;
    const struct api *yoke = &engine->api;
    yoke_status status = wait_for_start(yoke, engine->trial, impatient ? 0 : PATIENCE_SECONDS);
    if (status == YOKE_PENDING) {
        impatient = true;
        return;
    }
    if (!atomic_flag_test_and_set(&concluded)) {
        ending_watch();
        yoke->unwrap(engine->trial_matrix);
        if (status == YOKE_INVALID_ARGUMENT)
            name_bad_setting(yoke->message(engine->trial));
    }
    has_gpu = status == YOKE_OK && yoke->gpu_count() > 0;
    *(status == YOKE_OK ? &started : &closed) = true;
}

static bool may_wait(enum insistence insistence)
{
    return engine &&
           !(insistence == EVEN_BESIDE_TASKS ? engine->api.in_task() : loader_waits_for_user());
}

/* The start loads more libraries, so forks wait for it too. A fork that was waiting for the load
 * goes before the start, since it would not run the handlers that the engine has just added. */
static void start(enum insistence insistence)
{
    struct engine *loaded = engine ? NULL : load();
    hold_forks();
    if (loaded)
        begin_start(loaded);
    if (may_wait(insistence) && !loader_is_closed())
        await_start();
    allow_forks();
}

const struct api *loader_enter(enum insistence insistence)
{
    touched = true;
    if (!started && !loader_is_closed())
        start(insistence);
    bool is_open = started && !loader_is_closed();
    return may_wait(insistence) && (is_open || insistence != IF_OPEN) ? &engine->api : NULL;
}

bool loader_waits_for_user(void)
{
    return engine && engine->api.private_waits_for_user();
}

bool loader_has_started(void)
{
    return started;
}

bool loader_is_closed(void)
{
    return closed || ending_has_begun();
}

bool loader_may_have_gpu(void)
{
    return started ? has_gpu : gpu_driver_is_present();
}

void *loader_peek(const char *name)
{
    hold_forks();
    void *handle = dlopen(ENGINE, RTLD_NOW | RTLD_NOLOAD);
    void *function = handle ? dlsym(handle, name) : NULL;
    dlerror();
    allow_forks();
    return function;
}
