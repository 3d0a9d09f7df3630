/* The loops over all the poles of a secular equation. Their divisions set the pace. */

TARGET static struct secular_sum secular_sum(int64_t count, const double *poles, const double *z,
                                             double origin, double offset)
{
    double value = 0, slope = 0;
#pragma omp simd reduction(+ : value, slope)
    for (int64_t i = 0; i < count; i++) {
        double quotient = z[i] / ((poles[i] - origin) - offset);
        value += quotient * z[i];
        slope += quotient * quotient;
    }
    return (struct secular_sum){value, slope};
}

TARGET static double ratio_product(int64_t count, const double *poles, const double *origins,
                                   const double *offsets, double pole)
{
    double product = 1;
#pragma omp simd reduction(* : product)
    for (int64_t i = 0; i < count; i++)
        product *= ((origins[i] - pole) + offsets[i]) / (poles[i] - pole);
    return product;
}

TARGET static void secular_vector(int64_t count, const double *poles, const double *z,
                                  double origin, double offset, double factor, double *vector)
{
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        vector[i] = factor * z[i] / ((poles[i] - origin) - offset);
}

TARGET static void three_dots(int64_t count, const double *x, const double *y, const double *z,
                              double sums[3])
{
    double with_x = 0, with_y = 0, with_z = 0;
#pragma omp simd reduction(+ : with_x, with_y, with_z)
    for (int64_t i = 0; i < count; i++) {
        with_x += x[i] * x[i];
        with_y += x[i] * y[i];
        with_z += x[i] * z[i];
    }
    sums[0] += with_x, sums[1] += with_y, sums[2] += with_z;
}
