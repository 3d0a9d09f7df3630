/* A program's values in the caller's memory, in their own type and with gaps between. */
#ifndef YOKE_TESTS_PLACED_H
#define YOKE_TESTS_PLACED_H

#include "program.h"

struct placed {
    yoke_matrix *matrix;
    yoke_type type;
    enum memory memory;
    int rows, cols, items;
    int64_t ld, stride;
    char *data; /* NULL if Yoke owns it */
};

/* Values are column-major, item after item. */
struct placed place(struct program *program, yoke_type type, enum memory memory, int rows, int cols,
                    const double complex *values);
yoke_matrix *place_sparse(struct program *program, const struct window *window);
void overwrite(const struct placed *placed, const double complex *values);
double complex value_at(const struct placed *placed, int item, int row, int col);
bool gaps_are_intact(const struct placed *placed);

double complex load(yoke_type type, const void *data, int64_t index);
void store(yoke_type type, void *data, int64_t index, double complex value);

#endif
