/* The pieces that recipes make steps from. */
#ifndef YOKE_TESTS_DRAFT_H
#define YOKE_TESTS_DRAFT_H

#include "model.h"

enum { MOST_STEPS_A_RECIPE = 16 };

struct author {
    struct model model;
    bool plain;
    int smallest_tile;
    struct window taken[2 * MOST_STEPS_A_RECIPE]; /* by this recipe */
    int taken_count;
};

bool one_in(struct author *author, int chances);
int some_length(struct author *author);
double complex some_number(struct author *author);

/* A random window, which usually does not overlap this recipe's others. */
struct window some_window(struct author *author, int rows, int cols);
struct window some_window_for(struct author *author, yoke_trans trans, int rows, int cols);
struct window some_column_of(struct author *author, int matrix, int rows);
struct window whole_matrix(const struct author *author, int matrix);

/* Random values, which the caller may change through model_window. */
struct window given_window(struct author *author, yoke_type type, int rows, int cols, double scale);

static inline struct window accessed(struct window window, yoke_access access)
{
    window.access = access;
    return window;
}

#define READ(window) accessed(window, YOKE_READ)
#define WRITTEN(window) accessed(window, YOKE_WRITE)
#define UPDATED(window) accessed(window, YOKE_READ_WRITE)

/* With random options, and alpha = 1. */
struct step draft(struct author *author, int action);

/* Adds it to the program, on those windows. */
#define EMIT(author, step, ...)                                                                    \
    emit(author, step, (struct window[]){__VA_ARGS__}, COUNT_OF(((struct window[]){__VA_ARGS__})))
void emit(struct author *author, struct step step, const struct window windows[], int count);

/* Emits a few steps that belong together. */
void some_recipe(struct author *author);
void step_of_iteration(struct author *author);

#endif
