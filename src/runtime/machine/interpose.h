/* StarPU, hwloc and the GPUs' libraries expect to own the process. So Yoke steps into a few of
 * their calls, and changes what those do on its own threads only. */
#pragma once

/* Covers those that are loaded now. Call it again after loading more. */
void interpose_on_libraries(void);

/* For libyoke_mpi: runs StarPU-MPI's start on the calling thread, as if that were one of Yoke's. */
__attribute__((visibility("default"))) int yoke_private_as_engine(int (*body)(void));
