/* Brief, dependent tasks that share one of StarPU's jobs. */
#include "../cuda_stand_in/control.h"
#include "../support/residuals.h"
#include "../support/support.h"

#include "runtime/task/fusion.h"

enum { N = 24, STEPS = 10 * N + 1 };

static yoke_matrix *owned_copy(struct plain values)
{
    yoke_matrix *copy = yoke_new(YOKE_F64, values.rows, values.cols);
    assert_succeeds(yoke_lacpy(YOKE_ALL, place_f64(values).matrix, copy));
    return copy;
}

static struct plain values_of(yoke_matrix *matrix)
{
    struct placed result = place_f64(identity(N));
    assert_succeeds(yoke_lacpy(YOKE_ALL, matrix, result.matrix));
    return contents(result);
}

/* Its N-th power is the identity. */
static struct plain shift(void)
{
    struct plain p = identity(N);
    for (int64_t i = 0; i < N; i++)
        p = with_entry(with_entry(p, i, i, 0), (i + 1) % N, i, 1);
    return p;
}

struct chain {
    struct plain start;
    yoke_matrix *p, *x[2];
    yoke_future *steps[STEPS];
};

static struct chain chain_new(void)
{
    yoke_set("devices", "gpu");
    const struct plain start = random_plain(YOKE_F64, N, N);
    return (struct chain){start, owned_copy(shift()), .x = {owned_copy(start), owned_copy(start)}};
}

static void submit_steps(struct chain *c, int first, int end)
{
    for (int i = first; i < end; i++)
        c->steps[i] = multiply(c->p, c->x[i % 2], c->x[1 - i % 2]);
}

/* The second run has a new matrix in each step. */
START_TEST(a_chain_of_brief_calls_is_fused)
{
    struct chain c = chain_new();
    yoke_release(hold_back(c.x[0]));
    for (int i = 0; i < STEPS; i++) {
        if (_i) {
            yoke_drop(c.x[1 - i % 2]);
            c.x[1 - i % 2] = yoke_new(YOKE_F64, N, N);
        }
        submit_steps(&c, i, i + 1);
    }
    let_go();
    for (int i = 0; i < STEPS; i++)
        assert_succeeds(c.steps[i]);
    assert_close(YOKE_F64, values_of(c.x[1]), product_of(shift(), c.start), 0);
    ck_assert_int_gt(fused_tasks, 0);
}
END_TEST

START_TEST(a_call_does_not_wait_for_what_only_a_later_one_needs)
{
    struct chain c = chain_new();
    yoke_matrix *late = owned_copy(identity(N));
    yoke_release(hold_back(c.x[0]));
    yoke_set_local("devices", "cpu");
    yoke_release(yoke_submit("block", YOKE_ONCE, return_when_told, NULL, NULL, 0, 1, &late,
                             &(yoke_access){YOKE_READ_WRITE}));
    yoke_set_local("devices", NULL);
    submit_steps(&c, 0, STEPS);
    yoke_release(multiply(late, c.x[1], c.x[0]));
    let_go();
    assert_succeeds(c.steps[STEPS - 1]);
    tell_to_return();
    assert_close(YOKE_F64, values_of(c.x[0]), product_of(shift(), c.start), 0);
}
END_TEST

START_TEST(a_failure_in_a_chain_reaches_only_the_calls_after_it)
{
    struct chain c = chain_new();
    yoke_release(hold_back(c.x[0]));
    submit_steps(&c, 0, N);
    yoke_release(yoke_laset(YOKE_ALL, 0, -1, c.x[0]));
    yoke_future *factored = yoke_potrf(YOKE_LOWER, c.x[0]);
    submit_steps(&c, N, STEPS);
    let_go();
    ck_assert_int_eq(yoke_info(factored), 1);
    for (int i = 0; i < STEPS; i++)
        ck_assert_int_eq(yoke_wait(c.steps[i]) == YOKE_OK, i < N);
}
END_TEST

/* The job's first task has little memory to spare, and those behind it have many tiles. */
START_TEST(a_fused_job_never_claims_more_than_there_is)
{
    enum { COUNT = 40, LARGE = 256 };
    yoke_set("devices", "gpu");
    yoke_matrix *small = yoke_new(YOKE_F64, N, N), *large[COUNT];
    assert_succeeds(yoke_laset(YOKE_ALL, 0, 1, small));
    for (int i = 0; i < COUNT; i++)
        assert_succeeds(yoke_laset(YOKE_ALL, 0, 0, large[i] = yoke_new(YOKE_F64, LARGE, LARGE)));
    stand_in()->pause(true);
    yoke_release(yoke_scal(1.5, small));
    yoke_set_local("device_memory", "4M");
    yoke_release(yoke_scal(2, small));
    yoke_set_local("device_memory", NULL);
    for (int i = 0; i < COUNT; i++)
        yoke_release(yoke_geadd(YOKE_NO_TRANS, 1, small, 1, yoke_view(large[i], 0, 0, N, N)));
    nap(200000);
    stand_in()->pause(false);
    assert_close(YOKE_F64, values_of(yoke_view(large[COUNT - 1], 0, 0, N, N)),
                 with_diagonal(identity(N), 3), 0);
}
END_TEST

SUITE(fusion, DEFAULT_MODE, TIMES_ON_A_GPU(a_chain_of_brief_calls_is_fused, 2),
      ON_A_GPU(a_call_does_not_wait_for_what_only_a_later_one_needs),
      ON_THE_STAND_IN(a_fused_job_never_claims_more_than_there_is, 1),
      ON_A_GPU(a_failure_in_a_chain_reaches_only_the_calls_after_it));
