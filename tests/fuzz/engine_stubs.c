/* Stands in for the parts of the engine that the settings act on. */
#include "runtime/cost/tuning.h"
#include "runtime/device/locks/lease.h"
#include "runtime/engine/dropin_hook.h"
#include "runtime/machine/gpu.h"
#include "runtime/operation/verbose.h"
#include "runtime/trace/profile.h"
#include "runtime/trace/trace.h"
#include "runtime/trace/trace_file.h"

#include <errno.h>

const char *const back_end_names[BACK_ENDS] = {"cpu", "cuda", "opencl"};

/* The real one would overwrite any file that an input names. This refuses the absolute paths. */
bool trace_to(const char *path)
{
    errno = EACCES;
    return *path != '/';
}

const char *trace_path_for_rank(const char *path)
{
    return path;
}

#define SWITCH(name)                                                                               \
    bool name(bool on)                                                                             \
    {                                                                                              \
        (void)on;                                                                                  \
        return true;                                                                               \
    }
SWITCH(page_locks_switch)
SWITCH(profile_switch)
SWITCH(tuning_switch)
SWITCH(verbose_switch)

bool profile_is_on(void)
{
    return false;
}

void dropin_tell_of_settings(void)
{
}

struct forwarded_calls *dropin_forwarded_calls(int dropin)
{
    (void)dropin;
    return NULL;
}
