/* The log that the setting verbose asks for: a line on stderr for each call. */
#pragma once

#include <stdbool.h>

struct failure;
struct operation;

bool verbose_switch(bool on);

/* Its shapes, tiles and route, while its operands still have those tiles. */
void verbose_note_planned(const struct operation *op);

/* The cores have run a task that the GPU could not. */
void verbose_note_fallback(const struct operation *op, const char *error);

/* Only a failure, or a call that never had a plan, gets a line here. */
void verbose_note_finished(const struct operation *op, const struct failure *failure);
