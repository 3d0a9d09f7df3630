/* The commands, and what they share. Each takes its own name first, and returns the exit status. */
#pragma once

enum { EXIT_USAGE = 2 };

int bench(int argc, char **argv);
int trace(int argc, char **argv);
int draw(int argc, char **argv);
int tune(int argc, char **argv);

/* Prints to stderr, and returns EXIT_FAILURE. */
int complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
