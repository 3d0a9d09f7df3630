/* The commands, and what they share. Each takes its own name first, and returns the exit status. */
#pragma once

enum { EXIT_USAGE = 2 };

int bench(int argc, char **argv);
int trace(int argc, char **argv);
int draw(int argc, char **argv);
int tune(int argc, char **argv);
int first_call_sample(int argc, char **argv); /* for the processes of yoke bench first-call */

/* Prints to stderr, and returns EXIT_FAILURE. */
int complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The path of a program in this one's folder, until the next call. */
const char *path_beside(const char *name);

/* Converts the engine's files for yoke trace. It changes the working directory, and tells the user
 * of each result, with the folder's `name`. Returns the number of processes that left a trace. */
int finish_traces(const char *folder, const char *name);
