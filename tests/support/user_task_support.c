/* One body serves both sides, so each test of a user's task also tests its CUDA version's inputs.
 */
#include "user_task_support.h"

#include <stdlib.h>

#ifdef YOKE_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

enum { MOST = 8 };

_Atomic int64_t body_calls;

struct job {
    body *run;
    int count;
    yoke_access access[MOST];
};

static char *place_of(struct host_part part, int64_t item, int64_t i, int64_t j)
{
    return part.data +
           (item * part.stride + i * part.down + j * part.across) * element_bytes(part.type);
}

double complex get(struct host_part part, int64_t item, int64_t i, int64_t j)
{
    void *at = place_of(part, item, i, j);
    return part.type == YOKE_F32    ? *(float *)at
           : part.type == YOKE_F64  ? *(double *)at
           : part.type == YOKE_CF32 ? *(float complex *)at
           : part.type == YOKE_CF64 ? *(double complex *)at
           : part.type == YOKE_I32  ? *(int32_t *)at
                                    : (double)*(int64_t *)at;
}

void put(struct host_part part, int64_t item, int64_t i, int64_t j, double complex value)
{
    void *at = place_of(part, item, i, j);
    if (part.type == YOKE_F32)
        *(float *)at = (float)creal(value);
    else if (part.type == YOKE_F64)
        *(double *)at = creal(value);
    else if (part.type == YOKE_CF32)
        *(float complex *)at = (float complex)value;
    else if (part.type == YOKE_CF64)
        *(double complex *)at = value;
    else if (part.type == YOKE_I32)
        *(int32_t *)at = (int32_t)creal(value);
    else
        *(int64_t *)at = (int64_t)creal(value);
}

static struct host_part part_of(yoke_task *task, int i)
{
    bool by_rows = yoke_task_layout(task, i) == YOKE_ROW_MAJOR;
    int64_t ld = yoke_task_ld(task, i);
    return (struct host_part){yoke_task_data(task, i),  yoke_task_type(task, i),
                              yoke_task_rows(task, i),  yoke_task_cols(task, i),
                              yoke_task_count(task, i), by_rows ? ld : 1,
                              by_rows ? 1 : ld,         yoke_task_stride(task, i)};
}

static void on_cores(yoke_task *task, void *argument)
{
    const struct job *job = argument;
    struct host_part parts[MOST] = {0};
    for (int i = 0; i < job->count; i++)
        parts[i] = part_of(task, i);
    body_calls++;
    job->run(task, parts);
}

#ifdef YOKE_WITH_CUDA
/* Between a part on the device and a packed one of its layout, leaving what lies between runs. */
static void move(struct host_part device, struct host_part host, bool up, cudaStream_t stream)
{
    int64_t size = element_bytes(host.type), pitch = larger(device.down, device.across) * size;
    bool by_rows = device.down > device.across;
    int64_t run = (by_rows ? host.cols : host.rows) * size, runs = by_rows ? host.rows : host.cols;
    for (int64_t item = 0; item < host.count && run > 0 && runs > 0; item++) {
        char *there = place_of(device, item, 0, 0), *here = place_of(host, item, 0, 0);
        cudaMemcpy2DAsync(up ? there : here, up ? larger(pitch, run) : run, up ? here : there,
                          up ? run : larger(pitch, run), run, runs,
                          up ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost, stream);
    }
    cudaStreamSynchronize(stream);
}

static void on_gpu(yoke_task *task, void *stream, void *argument)
{
    const struct job *job = argument;
    struct host_part parts[MOST] = {0};
    for (int i = 0; i < job->count; i++) {
        struct host_part *part = &parts[i];
        *part = part_of(task, i);
        bool by_rows = part->down > part->across;
        part->down = by_rows ? part->cols : 1;
        part->across = by_rows ? 1 : part->rows;
        part->stride = part->rows * part->cols;
        part->data = calloc(part->count * part->stride + 1, element_bytes(part->type));
        if (job->access[i] != YOKE_WRITE)
            move(part_of(task, i), *part, false, stream);
    }
    body_calls++;
    job->run(task, parts);
    for (int i = 0; i < job->count; i++) {
        if (job->access[i] != YOKE_READ && job->access[i] != YOKE_READ_WHOLE)
            move(part_of(task, i), parts[i], true, stream);
        free(parts[i].data);
    }
}
#else
static yoke_cuda_function *const on_gpu;
#endif

yoke_future *submit_body(yoke_split split, body *run, int count, yoke_matrix *const *matrices,
                         const yoke_access *access)
{
    struct job job = {run, count, {0}};
    for (int i = 0; access && i < smaller(count, MOST); i++)
        job.access[i] = access[i];
    return yoke_submit("body", split, on_cores, on_gpu, &job, sizeof job, count, matrices, access);
}
