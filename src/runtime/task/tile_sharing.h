/* Lets users' tasks on the cores work side by side in disjoint parts of one tile. StarPU is told
 * that they only read it. A barrier before them brings it to the host and drops its other copies,
 * and one after them holds back whatever comes next. */
#pragma once

#include "task.h"

/* Under submit_lock, before the task's own copies are arranged: submits any barrier that the buffer
 * needs. Returns whether the task shares the tile. */
bool tile_sharing_admit(struct dag *dag, const struct task_spec *spec, const struct buffer *buffer);
