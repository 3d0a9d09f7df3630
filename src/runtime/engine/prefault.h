/* An output that was only just allocated has no pages yet. */
#pragma once

struct operation;

/* Has the kernel provide them from several threads, while the inputs are still on their way to the
 * GPU. No value changes. The operation does not finish before those threads have. */
void prefault_outputs(struct operation *op);
