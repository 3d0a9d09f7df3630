/* What the stand-in's files share. One lock guards all its state. Every CUDA function holds it, and
 * so must the callers of what is declared here. Queued work runs without it. */
#ifndef YOKE_TESTS_CUDA_STAND_IN_PARTS_H
#define YOKE_TESTS_CUDA_STAND_IN_PARTS_H

#include "control.h"
#include "runtime/base/base.h"

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 8, HOST = -1 };

/* ---- calls.c ---- */

extern pthread_mutex_t lock;

/* For a fault of the caller's, which real CUDA might punish only with a wrong result. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);
void *zeroed(size_t bytes);

static inline void unlock_at_end(const int *unused)
{
    (void)unused;
    pthread_mutex_unlock(&lock);
}

#define LOCKED                                                                                     \
    __attribute__((cleanup(unlock_at_end), unused)) const int held = pthread_mutex_lock(&lock)

/* A call may make a context, be unsafe during a capture, and need code for the device. */
enum traits { PLAIN = 0, CONTEXT = 1, UNSAFE = 2, CODE = 4 };
/* Without a function, it only reads the environment, if that is still to do. */
cudaError_t admit(const char *function, unsigned traits);

/* Keeps an error for cudaGetLastError. */
cudaError_t noted(cudaError_t error);

#define TRY(call)                                                                                  \
    do {                                                                                           \
        cudaError_t failure = (call);                                                              \
        if (failure)                                                                               \
            return noted(failure);                                                                 \
    } while (0)
#define REFUSE_IF(condition, error) TRY((condition) ? (error) : cudaSuccess)
#define ENTER(traits)                                                                              \
    LOCKED;                                                                                        \
    TRY(admit(__func__, traits))

/* ---- faults.c ---- */

void faults_read_environment(void);
cudaError_t fault_for(const char *function);

/* ---- devices.c ---- */

extern struct device {
    struct stand_in_device seen;
    int64_t taken_by_others;
    unsigned peers; /* whose cudaMalloc memory it may use */
    bool lacks_code, has_computed;
    struct CUstream_st *legacy_stream;
} devices[MOST_DEVICES];
extern int device_count;
extern bool managed_is_concurrent;
extern _Thread_local int current_device;

void devices_read_environment(void);
int64_t device_free_bytes(int device);
bool device_take(int device, int64_t bytes); /* negative to give back */
void expect_device(const char *function, const char *thing, int its, int expected);

/* ---- executor.c ---- */

struct CUstream_st {
    struct CUstream_st *next;
    int device;
    bool blocking, destroyed, in_host_function;
    struct job *first, *last;
    uint64_t queued, done;
    int64_t being_freed; /* in bytes, which only this stream can reuse yet */
    enum cudaStreamCaptureStatus capture;
    enum cudaStreamCaptureMode capture_mode;
    pthread_t capturer;
};

/* The point at which a stream has done that many jobs. */
struct point {
    cudaStream_t stream;
    uint64_t jobs;
};

struct job {
    struct job *next;
    const char *function;
    struct point after;
    const _Atomic uint32_t *counter; /* it waits until this has reached `count` */
    uint32_t count;
    void (*run)(void *data);
    void *data; /* the executor frees it */
    bool may_block;
};

extern cudaStream_t all_streams;
extern _Thread_local int running_on; /* the device of the job that this thread runs */
extern _Thread_local const char *running_for;

void executor_add(cudaStream_t stream, struct job job);
void executor_pause(bool paused);
void wait_until(struct point point);
bool poll_for(struct point point);

static inline struct point end_of(cudaStream_t stream)
{
    return (struct point){stream, stream->queued};
}

/* ---- streams.c ---- */

/* Resolves the default streams. */
cudaStream_t stream_of(cudaStream_t given);
cudaError_t queue(cudaStream_t stream, struct job job);
void wait_for_device(int device);

static inline void *copy_of(const void *data, size_t bytes)
{
    return memcpy(zeroed(bytes), data, bytes);
}

#define JOB(work, value)                                                                           \
    ((struct job){.function = __func__, .run = (work), .data = copy_of(&(value), sizeof(value))})

/* ---- capture.c ---- */

cudaError_t capture_check_unsafe_call(void);

/* For a call that no mode allows on a stream in capture, or on the legacy stream beside one. */
cudaError_t capture_check_stream(cudaStream_t stream);

/* ---- ranges.c ---- */

enum kind { ON_DEVICE, MANAGED, HOST_ALLOCATED, REGISTERED };

struct range {
    char *start;
    size_t bytes;
    enum kind kind;
    int device;
    cudaMemPool_t pool;
};

struct CUmemPoolHandle_st {
    int device;     /* or HOST */
    unsigned users; /* the devices that may use its memory */
    uint64_t used, being_freed, reserved, most_used, most_reserved, threshold;
};

/* Any that overlaps these bytes, or NULL. */
struct range *range_at(const void *address, size_t bytes);

/* Maps the memory too, unless it has a start. NULL if the host has none. */
void *range_add(struct range range);
void range_remove(struct range *range);
bool range_holds(const struct range *range, const void *address, size_t bytes);
int64_t page_locked_bytes(void);
bool is_page_locked(const void *address);

/* For queued work, so it takes the lock itself: dies unless the device can use these bytes. */
void reach(const void *address, size_t bytes);

/* solver.c: see control.h. */
void alter_xgeev(const char *how);

#endif
