/* Bends the cost model, so that small tests reach the GPUs. Each needs one, and aborts otherwise.
 */
#ifndef YOKE_TESTS_COST_SUPPORT_H
#define YOKE_TESTS_COST_SUPPORT_H

/* Rates the GPU like the cores, so that both get tasks of any size. */
void level_the_devices(void);

/* Sends the GPUs whatever they have kernels and room for. */
void favour_the_gpus(void);

/* Gives even small calls to StarPU. */
void disable_direct_dispatch(void);

/* Also sends calls to the GPUs, where even small matrices are then page-locked in place. */
void lock_in_place(void);

#endif
