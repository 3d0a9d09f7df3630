/* Faults in the engine, on demand. Makefile.inc sends its calls here. */
#ifndef YOKE_TESTS_FAULTS_H
#define YOKE_TESTS_FAULTS_H

#include <stdbool.h>

/* A site is a place in the engine that asks for memory or a thread, or a kind of kernel. Until
 * faults_end, one use of a site fails that has not failed since faults_forget. A site's first four
 * uses are tried, then ever fewer. With `lasting`, all later allocations fail too. */
void faults_begin(bool lasting);

/* Instead, just that request for memory or a thread fails, counted from 1. */
void faults_begin_at(long request);

/* From now on only requests to CUDA and its libraries count. */
void faults_only_in_cuda(void);

/* Whether anything failed. */
bool faults_end(void);
void faults_forget(void);

/* The number of sites that have ever failed. */
int faults_site_count(void);

/* Tasks of that name no longer wait for the writer of their first operand, nor hold up the next. */
void faults_drop_dependency(const char *task_name);

#endif

/* each_routine.c. It prints each mismatch, and returns their number. */
long each_routine_under_faults(int first, int end);
