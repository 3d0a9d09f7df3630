/* The source of Yoke's OpenCL kernels, which all take the same arguments. */
#ifndef YOKE_OPENCL_SOURCE_H
#define YOKE_OPENCL_SOURCE_H

extern const char opencl_source[];

#endif
