/* An engine that fails in every operation: with -DSTARTS, after the drop-in's trial. It runs out of
 * memory, or with -DBREAKS in another way. With -DSLOW it is slow to load. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OK = 0, OUT_OF_MEMORY = 5, SYSTEM_ERROR = 7 };
static int succeeded = OK;
#ifdef BREAKS
static int failed = SYSTEM_ERROR;
#else
static int failed = OUT_OF_MEMORY;
#endif

#ifdef SLOW
__attribute__((constructor)) static void load_slowly(void)
{
    setenv("MOCK_IS_HALF_LOADED", "1", 1);
    usleep(200000);
    unsetenv("MOCK_IS_HALF_LOADED");
}
#endif

int yoke_set_local(const char *name, const char *value)
{
    if (value && getenv("MOCK_TELLS"))
        printf("%s=%s\n", name, value);
    return OK;
}

#define GIVES(name, type, value)                                                                   \
    type yoke_##name(void)                                                                         \
    {                                                                                              \
        return value;                                                                              \
    }
#define FAILS(name) GIVES(name, void *, &failed)

/* The drop-in's trial is a laset. */
#ifdef STARTS
#define SUCCEEDS(name) (strcmp(#name, "laset") == 0)
#else
#define SUCCEEDS(name) 0
#endif
#define ROUTINE(ID, name, ...) GIVES(name, void *, SUCCEEDS(name) ? &succeeded : &failed)
#include "../../src/routines/table.def"

// clang-format off
FAILS(wrap) FAILS(new) FAILS(view) FAILS(unwrap) FAILS(rows) FAILS(cols) FAILS(release)
FAILS(cancel) GIVES(get, const char *, "auto")
FAILS(wrap_batch) FAILS(wrap_pointers) GIVES(private_waits_for_user, _Bool, 0) GIVES(in_task, _Bool, 0)
FAILS(submit) FAILS(task_data) FAILS(task_type) FAILS(task_rows) FAILS(task_ld) FAILS(task_fail)
GIVES(info, int64_t, 0) GIVES(gpu_count, int, succeeded) GIVES(message, const char *, "it broke")

int yoke_wait(const int *future) { return *future; }
int yoke_wait_for(const int *future) { return *future; }
