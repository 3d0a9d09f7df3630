/* CLBlast alone, with the matrices on the device before the clock starts. */
#include "cli/bench/bench.h"

#ifdef YOKE_WITH_OPENCL
#include <clblast_c.h>
#include <dlfcn.h>

/* The first GPU, or else the first device. They are kept, since CLBlast compiles anew for each
 * context. */
static cl_context context;
static cl_command_queue queue;

static void open_device(void)
{
    const cl_device_type kinds[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_platform_id platforms[8];
    cl_uint count = 0;
    clGetPlatformIDs(sizeof platforms / sizeof(cl_platform_id), platforms, &count);
    for (int kind = 0; kind < 2; kind++)
        for (cl_uint i = 0; i < count && i < sizeof platforms / sizeof(cl_platform_id) && !context;
             i++) {
            cl_device_id device;
            if (clGetDeviceIDs(platforms[i], kinds[kind], 1, &device, NULL) == CL_SUCCESS)
                context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
            queue = context ? clCreateCommandQueue(context, device, 0, NULL) : NULL;
        }
}

static bool multiply(void *library, const struct job *job, cl_mem on_device[])
{
    const struct matrix *c = &job->matrices[C];
    size_t m = c->rows, n = c->cols, k = job->matrices[A].cols;
#define GEMM_BY(routine)                                                                           \
    ((__typeof__(routine) *)dlsym(library, #routine))(                                             \
        CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeNo, m, n, k, 1, on_device[A],   \
        0, m, on_device[B], 0, k, 1, on_device[C], 0, m, &queue, NULL)
    return (job->type == YOKE_F32 ? GEMM_BY(CLBlastSgemm) : GEMM_BY(CLBlastDgemm)) ==
               CLBlastSuccess &&
           clFinish(queue) == CL_SUCCESS;
}

const char *run_clblast(struct run *run)
{
    const struct job *job = run->job;
    if (job->routine != GEMM || is_complex(job->type) || job->count)
        return "it takes only a real gemm";
    void *library = dlopen("libclblast.so.1", RTLD_LAZY);
    if (library && !context)
        open_device();
    if (!queue)
        return library ? "no OpenCL device could be opened" : "CLBlast is not installed";
    cl_mem on_device[C + 1];
    bool good = true;
    for (int i = A; i <= C; i++) {
        on_device[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, matrix_size(job, i), NULL, NULL);
        good = good && clEnqueueWriteBuffer(queue, on_device[i], CL_TRUE, 0, matrix_size(job, i),
                                            job->matrices[i].data, 0, NULL, NULL) == CL_SUCCESS;
    }
    double start = seconds_now();
    good = good && multiply(library, job, on_device);
    run->seconds = seconds_now() - start;
    good = good && clEnqueueReadBuffer(queue, on_device[C], CL_TRUE, 0, matrix_size(job, C),
                                       job->matrices[C].data, 0, NULL, NULL) == CL_SUCCESS;
    for (int i = A; i <= C; i++)
        if (on_device[i])
            clReleaseMemObject(on_device[i]);
    return good ? NULL : "OpenCL or CLBlast failed, perhaps for want of memory";
}
#else
const char *run_clblast(struct run *run)
{
    (void)run;
    return "this build of Yoke has no OpenCL";
}
#endif
