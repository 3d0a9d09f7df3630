/* CUDA for the tests. Without the toolkit these abort, but then no test that calls them is run. */
#ifndef YOKE_TESTS_DEVICE_SUPPORT_H
#define YOKE_TESTS_DEVICE_SUPPORT_H

#include "support.h"

void choose_device(int device);
int chosen_device(void);

void *device_bytes(size_t bytes);

size_t free_device_bytes(void);

void *managed_bytes(size_t bytes);

/* Until the process ends. */
void take_all_device_memory(void);

/* In either direction, on the stream. With NULL it is complete on return. */
void copy_bytes(void *to, const void *from, size_t bytes, void *stream);

/* Neither waits for the default stream, nor is waited for by it. */
void *new_stream(void);
void *default_stream(void);

/* In the global mode. The second fails the test if the capture was spoilt. */
void begin_capture(void *stream);
void end_capture(void *stream);

/* What is queued on it from now on waits for 200 ms. */
void stall(void *stream);

/* A copy of a placed matrix with its frame, in device memory. */
struct on_device {
    struct placed host; /* not wrapped */
    yoke_matrix *matrix;
    char *memory, *first;
    size_t bytes;
};

struct on_device place_on_device(yoke_type type, yoke_layout layout, struct plain values);

/* Copies the device's memory to the host's. */
struct placed fetched(struct on_device placed);

/* From now on most placed matrices and batches lie in page-locked memory that the engine takes for
 * the device's. The GPU computes on it in place, and the tests can still read it directly. */
void pose_as_device_memory(void);
void stop_posing(void); /* before any matrix is placed */

/* Like lasting, for those. */
void *lasting_for_matrix(size_t bytes);
void *posing_bytes(size_t bytes); /* always in that memory */
void forget_matrices(void);

#endif
