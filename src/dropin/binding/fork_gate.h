/* Keeps fork away from the drop-in's use of the dynamic loader. glibc does not: a child would
 * inherit a lock that nobody releases, or a library that is half loaded. */
#pragma once

/* Any number of threads may be between these, and they nest. */
void hold_forks(void);
void allow_forks(void);

/* Like hold_forks, but it lets no waiting fork go first, since that may be waiting for this thread.
 */
void hold_forks_at_once(void);

/* For a thread that a signal handler takes away from between them. */
void allow_forks_entirely(void);

/* After the engine has added fork handlers, so that forks wait here before they take its locks. */
void fork_gate_go_first(void);
