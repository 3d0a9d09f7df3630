/* Looks for GPUs in /sys. A GPU that can compute has a render node. */
#include "gpu_presence.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

bool other_vendors_gpu_is_present(void)
{
    glob_t nodes = {0};
    bool found = false;
    glob("/sys/class/drm/renderD*/device/vendor", GLOB_NOSORT, NULL, &nodes);
    for (size_t i = 0; i < nodes.gl_pathc && !found; i++) {
        char vendor[sizeof "0x10de"];
        FILE *file = fopen(nodes.gl_pathv[i], "re");
        found = file && fgets(vendor, sizeof vendor, file) && strcmp(vendor, "0x10de") != 0;
        if (file)
            fclose(file);
    }
    globfree(&nodes);
    return found;
}
