/* Finds the build of ScaLAPACK that goes with this MPI. */
#include "scalapack.h"

#include <dlfcn.h>
#include <stdio.h>

#ifdef OPEN_MPI
#define DEBIAN_NAME "libscalapack-openmpi.so"
#else
#define DEBIAN_NAME "libscalapack-mpich.so"
#endif

static void *library, *dropin;

static scalapack_routine *symbol(const char *name)
{
    return (scalapack_routine *)dlsym(library, name);
}

bool scalapack_open_grid(yoke_layout order, int rows, int cols, int *context)
{
    library = library ? library : dlopen(DEBIAN_NAME, RTLD_NOW);
    library = library ? library : dlopen("libscalapack.so", RTLD_NOW);
    int is_everywhere = library != NULL;
    MPI_Allreduce(MPI_IN_PLACE, &is_everywhere, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (!is_everywhere)
        return false;
    symbol("Cblacs_get")(-1, 0, context);
    ((scalapack_routine *)dlsym(dropin ? dropin : library, "Cblacs_gridinit"))(
        context, order == YOKE_ROW_MAJOR ? "R" : "C", rows, cols);
    return true;
}

void scalapack_close_grid(int context)
{
    symbol("Cblacs_gridexit")(context);
}

bool scalapack_open_dropin(const char *path)
{
    dropin = path ? dlopen(path, RTLD_NOW) : NULL;
    return dropin;
}

static scalapack_routine *find_in(void *handle, yoke_type type, const char *name)
{
    char full[32];
    snprintf(full, sizeof full, "p%c%s_", "sdcz"[type - YOKE_F32], name);
    return (scalapack_routine *)dlsym(handle, full);
}

scalapack_routine *scalapack_find(yoke_type type, const char *name)
{
    return find_in(library, type, name);
}

scalapack_routine *scalapack_find_in_dropin(yoke_type type, const char *name)
{
    return find_in(dropin, type, name);
}
