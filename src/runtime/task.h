/* Tasks: one kernel on blocks that each lie within a tile. */
#ifndef YOKE_TASK_H
#define YOKE_TASK_H

#include "cost.h"

/* A view, resolved to memory on the processor that runs the kernel. */
struct block {
    char *data;         /* NULL for an input that is not used */
    int64_t rows, cols; /* as seen through the flags */
    int64_t ld;
    yoke_type type;
    bool transposed, conjugated; /* never conjugated if real, or if it is the output */
};

struct kernel_call {
    struct block a, b, c;
    struct parameters with;
    enum processor processor;
    int lane; /* on the GPU: a number below GPU_LANES that always comes with the same stream */
    void *stream;
    int *info; /* for LAPACK's info: zero at first, and writable from the processor */
};

/* A kernel returns NULL, this, or a library's own words for an error. */
extern const char kernel_out_of_memory[];

struct codelet {
    const char *name;
    const char *(*run)(struct kernel_call *call);
    /* The failure for a positive info, counted from the start of the operation's output. */
    struct failure *(*explain)(const char *function, int64_t info);
    bool is_panel; /* many short kernels, which must not queue behind long ones on a GPU */
};

/* Only from an algorithm. `replaces` says that it writes all of c without reading it. */
void task_submit(struct operation *op, const struct codelet *codelet,
                 const struct arguments *arguments, double flops, bool replaces);

#endif
