/* The source of Yoke's OpenCL kernels, which all take the same arguments. */
#pragma once

extern const char opencl_source[];
