/* How a test steers and inspects the stand-in for CUDA, which `run` preloads. These variables are
 * read at the process's first CUDA call, so a test may set them itself:
 *
 *   CUDA_STAND_IN_DEVICES=2                1 to 8; by default 1
 *   CUDA_STAND_IN_MIB=512                  each device's memory; by default 8192
 *   CUDA_STAND_IN_NO_CODE=1                a mask of the devices that the build has no code for
 *   CUDA_STAND_IN_PEERS=0                  no device can reach another's memory
 *   CUDA_STAND_IN_CONCURRENT_MANAGED=0     the attribute concurrentManagedAccess
 *   CUDA_STAND_IN_REPORT=FILE              at exit, it gets the devices that ran cuBLAS
 *   CUDA_STAND_IN_FAIL=cudaHostAlloc:2,cublas*:1+    as fail; with a plus, from then on
 *   CUDA_STAND_IN_FILL=cublasDgemm*:3:100  as fill, on every device, leaving that many MiB
 *
 * Functions are named by shell patterns, as the linker knows them (cublasCreate_v2). Every launch
 * of a kernel is cudaLaunchKernel. Calls are counted from 1, from when the rule is made. */
#ifndef YOKE_TESTS_CUDA_STAND_IN_CONTROL_H
#define YOKE_TESTS_CUDA_STAND_IN_CONTROL_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>

struct stand_in_device {
    bool has_context;
    int resets;
    int64_t held; /* bytes in this process's allocations, pools and library handles */
};

struct stand_in {
    /* What allocates or creates fails for lack of memory, and the rest with a general error. */
    void (*fail)(const char *functions, int nth, bool from_then_on);
    /* Just before that call, or now if it is NULL, another process takes all but `left` bytes. */
    void (*fill)(int device, int64_t left, const char *functions, int nth);
    /* Drops all rules, and the other process frees its memory. */
    void (*recover)(void);
    /* While paused, no stream advances. */
    void (*pause)(bool paused);

    int64_t (*calls)(const char *functions);
    struct stand_in_device (*device)(int number);
    int64_t (*page_locked_bytes)(void);
    bool (*is_page_locked)(const void *address);

    /* From now on Xgeev's eigenpairs come in reverse order. These also make them wrong: "info" is
     * positive; one "vector" is a little off, or has a "nan"; all are "zeros"; the last is a
     * "repeat" of the first; or each pair has its "conjugate" first. */
    void (*alter_xgeev)(const char *how);
};

/* NULL unless it is preloaded. */
static inline const struct stand_in *stand_in(void)
{
    return (const struct stand_in *)dlsym(RTLD_DEFAULT, "cuda_stand_in");
}

#endif
