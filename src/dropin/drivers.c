/* Looks for a GPU's driver in the environment and the system's files, without loading any. */
#include "loader.h"

#include "runtime/machine/gpu_presence.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool look_for_driver(void)
{
#ifdef YOKE_WITH_OPENCL
    const char *chosen = getenv("YOKE_GPUS");
    if ((chosen && strcasestr(chosen, "opencl")) || other_vendors_gpu_is_present())
        return true;
#endif
#ifdef YOKE_WITH_CUDA
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    bool hidden = visible && (!*visible || *visible == '-');
    return !hidden && (access("/dev/nvidiactl", F_OK) == 0 || access("/dev/dxg", F_OK) == 0);
#else
    return false;
#endif
}

bool gpu_driver_is_present(void)
{
    static atomic_int present = -1;
    if (present < 0)
        present = look_for_driver();
    return present;
}
