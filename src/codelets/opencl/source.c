/* Yoke's OpenCL kernels, as text. They follow elements.h. program.c chooses REAL. */
#include "source.h"

// clang-format off
#define TEXT(...) #__VA_ARGS__
const char opencl_source[] = TEXT(
typedef REAL real;
typedef REAL_PAIR number;

/* The parts of a long8, as program.c fills it. Distances are in bytes. */
typedef struct {
    global char *data;
    long down, across, rows, cols;
    bool is_single, is_complex, conjugated;
} block;

block block_of(global char *buffer, long8 b)
{
    block found = {buffer + b.s0 + get_global_id(2) * b.s3, b.s1, b.s2, b.s4, b.s5,
                   b.s6 & 1, b.s6 & 2, b.s7};
    return found;
}

number load(block b, long i, long j)
{
    global char *at = b.data + i * b.down + j * b.across;
    number x = (number)(b.is_single ? *(global float *)at : *(global real *)at, 0);
    if (b.is_complex)
        x.y = b.is_single ? ((global float *)at)[1] : ((global real *)at)[1];
    return (number)(x.x, b.conjugated ? -x.y : x.y);
}

void store(block b, long i, long j, number x)
{
    global char *at = b.data + i * b.down + j * b.across;
    for (int part = 0; part <= b.is_complex; part++)
        if (b.is_single)
            ((global float *)at)[part] = part ? x.y : x.x;
        else
            ((global real *)at)[part] = part ? x.y : x.x;
}

number times(number f, number x)
{
    return f.y == 0 ? f.x * x : (number)(f.x * x.x - f.y * x.y, f.x * x.y + f.y * x.x);
}

/* As in substitution.h. */
number divided(number x, number by)
{
    if (by.y == 0)
        return x / by.x;
    if (fabs(by.x) < fabs(by.y)) {
        x = (number)(x.y, -x.x);
        by = (number)(by.y, -by.x);
    }
    real scale = fabs(by.x) < 0x1p-60f ? 0x1p60f : fabs(by.x) > 0x1p60f ? 0.25f : 1;
    x *= scale;
    by *= scale;
    real ratio = by.y / by.x;
    return (number)(x.x + x.y * ratio, x.y - x.x * ratio) / (by.x + by.y * ratio);
}

/* with: the side of the diagonal to skip, the diagonal, whether it is real, and whether to fill. */
kernel void update(global char *a_buffer, long8 a_shape, global char *c_buffer, long8 c_shape,
                   long4 with, number alpha, number beta)
{
    block a = block_of(a_buffer, a_shape), c = block_of(c_buffer, c_shape);
    long i = get_global_id(0), j = get_global_id(1), below = i + with.y - j;
    if (i >= c.rows || below * with.x > 0)
        return;
    number value = with.w ? (below == 0 ? beta : alpha) : (number)(0, 0);
    if (!with.w && (alpha.x != 0 || alpha.y != 0))
        value = times(alpha, load(a, i, j));
    if (!with.w && (beta.x != 0 || beta.y != 0))
        value += times(beta, load(c, i, j));
    if (!with.w && with.z && below == 0)
        value.y = 0;
    store(c, i, j, value);
}

/* with: whether a is lower, and whether it is unit. */
kernel void substitute(global char *a_buffer, long8 a_shape, global char *c_buffer, long8 c_shape,
                       long4 with, number alpha, number beta)
{
    block a = block_of(a_buffer, a_shape), c = block_of(c_buffer, c_shape);
    long j = get_global_id(0), tip = with.x ? 0 : c.rows - 1, step = with.x ? 1 : -1;
    for (long done = 0, i = tip; j < c.cols && done < c.rows; done++, i += step) {
        number x = times(alpha, load(c, i, j));
        for (long k = tip; k != i; k += step)
            x -= times(load(a, i, k), load(c, k, j));
        store(c, i, j, with.y ? x : divided(x, load(a, i, i)));
    }
}

/* with: the first row to swap, the rows above c, whether backward, and the words of an element. */
kernel void swap_rows(global char *a_buffer, long8 a_shape, global char *c_buffer, long8 c_shape,
                      long4 with, number alpha, number beta)
{
    block a = block_of(a_buffer, a_shape), c = block_of(c_buffer, c_shape);
    long j = get_global_id(0);
    for (long done = 0; j < c.cols && done < a.rows; done++) {
        long i = with.z ? a.rows - 1 - done : done;
        global char *pivot = a.data + i * a.down;
        long partner = (a.is_single ? *(global int *)pivot : *(global long *)pivot) - 1 - with.y;
        global uint *one = (global uint *)(c.data + (with.x + i) * c.down + j * c.across);
        global uint *other = (global uint *)(c.data + partner * c.down + j * c.across);
        for (int word = 0; word < with.w; word++) {
            uint held = one[word];
            one[word] = other[word];
            other[word] = held;
        }
    }
}
);
// clang-format on
