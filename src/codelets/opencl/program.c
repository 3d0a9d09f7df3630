/* Builds and launches the kernels of source.c. */
#include "table.h"

#include "source.h"

#include <complex.h>

enum routine { UPDATE, SUBSTITUTE, SWAP_ROWS, ROUTINES };

/* In FP64 and in FP32. Made on first use, by the one thread that drives the GPU. */
static cl_kernel routines[MAX_GPUS][2][ROUTINES];

/* OpenCL lets FP32 flush subnormals and round quotients loosely. FP64 is then the safer choice. */
static bool has_ieee_fp32(const struct kernel_call *call)
{
    const cl_device_fp_config wanted = CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    cl_device_fp_config offered = 0;
    cl_device_id device;
    if (!clGetCommandQueueInfo(call->stream, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL))
        clGetDeviceInfo(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof offered, &offered, NULL);
    return (offered & wanted) == wanted;
}

static cl_int build(const struct kernel_call *call, bool single)
{
    static const char *const names[] = {"update", "substitute", "swap_rows"};
    const char *texts[] = {"#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n", opencl_source};
    cl_context context;
    cl_int status =
        clGetCommandQueueInfo(call->stream, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    cl_program program =
        status ? NULL
               : clCreateProgramWithSource(context, 2 - single, texts + single, NULL, &status);
    if (!program)
        return status;
    const char *options =
        !single ? "-w -DREAL=double -DREAL_PAIR=double2"
        : has_ieee_fp32(call)
            ? "-w -DREAL=float -DREAL_PAIR=float2 -cl-fp32-correctly-rounded-divide-sqrt"
            : "-w -DREAL=float -DREAL_PAIR=float2";
    status = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    for (int i = 0; i < ROUTINES && status == CL_SUCCESS; i++)
        routines[call->gpu->index][single][i] = clCreateKernel(program, names[i], &status);
    clReleaseProgram(program);
    return status;
}

/* A block that is not used gets c's buffer. */
static cl_int set_block(cl_kernel routine, int position, struct block block, struct block c)
{
    struct opencl_place place = opencl_place_of(block.data ? block.data : c.data);
    int64_t size = element_bytes(block.data ? block.type : c.type), line = block.ld * size;
    bool narrow = size == (is_complex(block.type) ? 8 : 4);
    cl_long8 shape = {{place.offset, block.transposed ? line : size, block.transposed ? size : line,
                       block.stride * size, block.rows, block.cols,
                       narrow + 2 * is_complex(block.type), block.conjugated}};
    cl_int status = clSetKernelArg(routine, position, sizeof(cl_mem), &place.buffer);
    return status ? status : clSetKernelArg(routine, position + 1, sizeof shape, &shape);
}

static cl_int set_scalar(cl_kernel routine, int position, yoke_scalar value, bool single)
{
    cl_float2 rounded = {{(float)creal(value), (float)cimag(value)}};
    return clSetKernelArg(routine, position, single ? sizeof rounded : sizeof value,
                          single ? (void *)&rounded : &value);
}

static const char *launch(const struct kernel_call *call, enum routine which, cl_long4 with,
                          struct shape threads)
{
    enum { GROUP = 64 };
    const bool single = call->gpu->lacks_fp64 ||
                        (which == SUBSTITUTE && is_single(call->c.type) && has_ieee_fp32(call));
    cl_kernel *routine = &routines[call->gpu->index][single][which];
    cl_int status = *routine ? CL_SUCCESS : build(call, single);
    if (status != CL_SUCCESS || threads.rows == 0 || threads.cols == 0)
        return opencl_kernel_error(status);
    if (set_block(*routine, 0, call->a, call->c) || set_block(*routine, 2, call->c, call->c) ||
        clSetKernelArg(*routine, 4, sizeof with, &with) ||
        set_scalar(*routine, 5, call->with.alpha, single) ||
        set_scalar(*routine, 6, call->with.beta, single))
        return opencl_error(CL_INVALID_KERNEL_ARGS);
    const size_t all[] = {round_up(threads.rows, GROUP), threads.cols, larger(1, call->count)};
    return opencl_kernel_error(clEnqueueNDRangeKernel(call->stream, *routine, COUNT_OF(all), NULL,
                                                      all, (const size_t[]){GROUP, 1, 1}, 0, NULL,
                                                      NULL));
}

static const char *update(const struct kernel_call *call, bool fills)
{
    const struct parameters *with = &call->with;
    int skipped = with->part == YOKE_LOWER ? -1 : with->part == YOKE_UPPER;
    return launch(call, UPDATE,
                  (cl_long4){{skipped, with->row - with->col, with->hermitian, fills}},
                  (struct shape){call->c.rows, call->c.cols});
}

const char *opencl_add(const struct kernel_call *call)
{
    return update(call, false);
}

const char *opencl_fill(const struct kernel_call *call)
{
    return update(call, true);
}

const char *opencl_substitute(const struct kernel_call *call)
{
    return launch(call, SUBSTITUTE, (cl_long4){{call->with.part == YOKE_LOWER, call->with.unit}},
                  (struct shape){call->c.cols, 1});
}

const char *opencl_swap_rows(const struct kernel_call *call)
{
    const struct parameters *with = &call->with;
    int64_t words = element_bytes(call->c.type) / (int64_t)sizeof(cl_uint);
    return launch(call, SWAP_ROWS, (cl_long4){{with->row, with->top, with->backward, words}},
                  (struct shape){call->c.cols, 1});
}
