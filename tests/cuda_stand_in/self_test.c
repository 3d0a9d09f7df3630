/* Uses the stand-in as a program would: self_test CASE. `run` knows what each case must print. */
#include "control.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MIB = 1 << 20 };

static cudaStream_t stream;
static cudaEvent_t event;
static cublasHandle_t handle;
static double *memory;

static void say(cudaError_t error)
{
    printf("%s ", cudaGetErrorName(error));
}

static void say_held(void)
{
    printf("%d ", (int)(stand_in()->device(0).held / MIB));
}

static int square(double *a)
{
    const double one = 1;
    return cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, a, 1, a, 1, &one, a, 1);
}

static void streams_run_later(void)
{
    double found = 0;
    stand_in()->pause(true);
    cudaMemsetAsync(memory, 0, sizeof *memory, stream);
    say(cudaStreamQuery(stream));
    stand_in()->pause(false);
    say(cudaStreamSynchronize(stream));
    cudaMemcpy(&found, memory + 1, sizeof found, cudaMemcpyDefault);
    printf("%f", found);
}

static void requests_fail(void)
{
    void *more;
    stand_in()->fail("cudaMall?c", 2, false);
    for (int i = 0; i < 3; i++)
        say(cudaMalloc(&more, 1));
    stand_in()->fill(0, MIB, "cudaMalloc", 1);
    say(cudaMalloc(&more, 1));
    stand_in()->recover();
    say(cudaMalloc(&more, 1));
    printf("%d", (int)stand_in()->calls("cudaMalloc"));
}

static void memory_is_counted(void)
{
    cudaMemPool_t pool;
    void *block;
    cudaMemPoolCreate(&pool, &(struct cudaMemPoolProps){.location = {cudaMemLocationTypeDevice}});
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &(uint64_t){UINT64_MAX});
    say_held();
    cudaMallocFromPoolAsync(&block, MIB, pool, stream);
    cudaFreeAsync(block, stream);
    cudaStreamSynchronize(stream);
    say_held();
    cudaMemPoolTrimTo(pool, 0);
    say_held();
    cudaHostAlloc(&block, 100, 0);
    printf("%d %d %d", (int)stand_in()->page_locked_bytes(), stand_in()->device(0).has_context,
           stand_in()->device(1).has_context);
}

static void *query_in_mode(void *mode)
{
    cudaThreadExchangeStreamCaptureMode(mode);
    say(cudaEventQuery(event));
    return NULL;
}

static void captures_are_guarded(void)
{
    enum cudaStreamCaptureMode modes[] = {cudaStreamCaptureModeRelaxed,
                                          cudaStreamCaptureModeGlobal};
    for (int i = 0; i < 2; i++) {
        pthread_t other;
        cudaGraph_t graph;
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        pthread_create(&other, NULL, query_in_mode, &modes[i]);
        pthread_join(other, NULL);
        say(cudaStreamEndCapture(stream, &graph));
    }
}

static void foreign_event(void)
{
    cudaSetDevice(1);
    cudaEventRecord(event, NULL);
}

static void foreign_handle(void)
{
    cudaSetDevice(1);
    square(memory);
}

static void foreign_memory(void)
{
    cudaSetDevice(1);
    cublasCreate(&handle);
    square(memory);
    cudaDeviceSynchronize();
}

static void overrun(void)
{
    cudaMemset(memory, 0, MIB + 1);
}

static void no_code(void)
{
    printf("%s", cublasGetStatusName(square(memory)));
}

static void lacking(void)
{
    cudaGraphLaunch(NULL, stream);
}

#define CASE(name)                                                                                 \
    if (strcmp(argv[argc - 1], #name) == 0)                                                        \
    name()

int main(int argc, char **argv)
{
    if (!stand_in() || cudaStreamCreate(&stream) || cudaEventCreate(&event) ||
        cublasCreate(&handle) || cudaMalloc((void **)&memory, MIB))
        return 1;
    CASE(streams_run_later);
    CASE(requests_fail);
    CASE(memory_is_counted);
    CASE(captures_are_guarded);
    CASE(foreign_event);
    CASE(foreign_handle);
    CASE(foreign_memory);
    CASE(overrun);
    CASE(no_code);
    CASE(lacking);
    return 0;
}
