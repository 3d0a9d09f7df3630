/* Whether a core's worker keeps to its core. */
#pragma once

#include <stdbool.h>

/* A thread of the program's begins to wait (1), stops waiting (-1), or submits an operation (0). */
void binding_note_caller(int change_in_waiters);

/* None of its threads has waited or submitted for a while. */
bool binding_program_computes(void);

/* The index-th worker calls this before each piece of work that it computes itself. */
void binding_follow_program(int index);

/* Lets the calling worker, and threads that it starts, run anywhere until its next piece. */
void binding_loosen(void);
