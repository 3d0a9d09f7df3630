/* The matrices and sticky errors of a serial run, by the rules of docs/rules.md. */
#ifndef YOKE_TESTS_MODEL_H
#define YOKE_TESTS_MODEL_H

#include "serial.h"

/* The twin copy is perturbed by a rounding error after each step. If it diverges, the program is
 * too ill-conditioned to test with. */
enum { EXACT, TWIN, COPIES };

/* In epsilons. Values stay near 1, so any real mistake is far beyond both. */
enum { TWIN_MAY_STRAY = 200, YOKE_MAY_STRAY = 8000, LARGEST_VALUE = 16 };

struct model {
    struct program *program;
    double complex *values[COPIES];
    struct sticky_errors errors[MATRICES];
    bool kept[MATRICES];
    bool unfit; /* no single result is right, so the latest steps must be taken back */
    uint64_t random;
};

int random_below(struct model *model, int limit);
double random_fraction(struct model *model); /* from -1 to 1, and exact in FP32 */

struct dense model_window(const struct model *model, int copy, const struct window *window,
                          int item);
void model_leave_unspecified(struct model *model, const struct window *window);
bool windows_overlap(const struct window *a, const struct window *b);
bool has_error(const struct sticky_errors *errors);

/* Runs it, and fills in what it expects. */
void model_step(struct model *model, struct step *step, int number);

/* Sets `unfit` if values have grown, or the twin has strayed. */
void model_judge(struct model *model);

#endif
