/* Keeps the tiles' dirty regions up to date. */
#ifndef YOKE_TASK_DIRTY_H
#define YOKE_TASK_DIRTY_H

#include "task.h"

/* Once its kernel has been run or queued. A batch's own steps note theirs: see struct chunk. */
void task_note_writes(const struct task *task, void *buffers[], enum processor where);

#endif
