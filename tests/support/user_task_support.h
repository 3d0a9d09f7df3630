/* Functions for the tests to submit. Each has a CUDA version that does the same, on a copy. */
#ifndef YOKE_TESTS_USER_TASK_SUPPORT_H
#define YOKE_TESTS_USER_TASK_SUPPORT_H

#include "batches.h"

#define MATRICES(...)                                                                              \
    COUNT_OF(((yoke_matrix *[]){__VA_ARGS__})), (yoke_matrix *[])                                  \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define ACCESS(...)                                                                                \
    (yoke_access[])                                                                                \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

/* What a call has of one matrix, in host memory. */
struct host_part {
    char *data;
    yoke_type type;
    int64_t rows, cols, count, down, across, stride;
};

double complex get(struct host_part part, int64_t item, int64_t i, int64_t j);
void put(struct host_part part, int64_t item, int64_t i, int64_t j, double complex value);

#define FOR_EACH_IN(part, item, i, j)                                                              \
    for (int64_t item = 0; (item) < (part).count; (item)++)                                        \
        FOR_EACH (part, i, j)

typedef void body(yoke_task *task, const struct host_part *parts);

/* It is named "body", and runs on whichever side the settings allow. */
yoke_future *submit_body(yoke_split split, body *run, int count, yoke_matrix *const *matrices,
                         const yoke_access *access);

/* Of the bodies so far. */
extern _Atomic int64_t body_calls;

#endif
