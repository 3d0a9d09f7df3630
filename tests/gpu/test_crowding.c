/* Another process fills the GPU. Nothing else should be using the card. */
#include "../cuda_stand_in/control.h"
#include "../support/device_support.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 2048, TILE = 512 };

static int line_to_rival;
static pid_t rival;

/* Before this process has started CUDA, which a child could not use otherwise. */
static void fork_rival(void)
{
    int ends[2];
    char word;
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    rival = fork();
    line_to_rival = ends[rival == 0];
    close(ends[rival != 0]);
    if (rival != 0)
        return;
    while (read(line_to_rival, &word, 1) == 1) {
        if (!stand_in()) /* whose devices each process has to itself */
            take_all_device_memory();
        if (write(line_to_rival, &word, 1) != 1)
            break;
    }
    _exit(0);
}

static void fill_the_gpu(void)
{
    char word = 0;
    ck_assert(write(line_to_rival, &word, 1) == 1 && read(line_to_rival, &word, 1) == 1);
    if (stand_in())
        stand_in()->fill(0, 0, NULL, 0);
}

static void end_rival(void)
{
    close(line_to_rival);
    ck_assert_int_eq(waitpid(rival, NULL, 0), rival);
    if (stand_in())
        stand_in()->recover();
    nap(100000); /* Yoke asks what is free only now and then */
}

static struct plain twos(void)
{
    return with_diagonal(identity(N), 2);
}

static void assert_squares(struct placed a, struct placed c)
{
    overwrite(c, twos());
    assert_succeeds(multiply(a.matrix, a.matrix, c.matrix));
    assert_holds(c, with_diagonal(identity(N), 4), 0);
}

START_TEST(a_gpu_that_is_full_at_the_start_is_explained_and_the_cores_work)
{
    fork_rival();
    fill_the_gpu();
    struct placed A = place_f64(twos()), C = place_f64(twos());
    yoke_set("devices", "auto");
    assert_squares(A, C);
    yoke_set("devices", "gpu");
    assert_ends(multiply(A.matrix, A.matrix, C.matrix), YOKE_NO_ROUTE, "memory");
    end_rival();
}
END_TEST

START_TEST(work_leaves_a_gpu_that_has_been_filled_and_returns_later)
{
    fork_rival();
    struct placed A = place_f64(twos()), C = place_f64(twos());
    yoke_set("devices", "auto");
    favour_the_gpus();
    fill_the_gpu();
    assert_squares(A, C);
    ck_assert_double_eq(yoke_counter("gpu_tasks"), 0);
    end_rival();
    assert_squares(A, C);
    ck_assert_double_gt(yoke_counter("gpu_tasks"), 0);
}
END_TEST

/* A small call that repeats the last does not ask what is free, but one of another kind does. */
START_TEST(small_calls_go_on_while_the_gpu_is_filled)
{
    enum { SMALL = 256 };
    fork_rival();
    struct plain a = random_plain(YOKE_F64, SMALL, SMALL), square = product_of(a, a);
    struct placed A = place_f64(a), C = place_f64(a);
    yoke_set("devices", "auto");
    favour_the_gpus();
    for (int i = 0; i < 8; i++) {
        if (i == 2)
            fill_the_gpu();
        overwrite(C, a);
        assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
        assert_holds(C, square, 8 * SMALL);
        nap(30000);
        if (i != 4)
            continue;
        struct placed square_root = place_f64(with_diagonal(identity(SMALL), 4));
        assert_succeeds(yoke_potrf(YOKE_UPPER, square_root.matrix));
        assert_holds(square_root, with_diagonal(identity(SMALL), 2), 0);
    }
    ck_assert_double_gt(yoke_counter("gpu_tasks"), 0);
    end_rival();
}
END_TEST

/* The product is planned for the GPU, and its tiles wait for a task on the cores. */
START_TEST(a_product_ends_though_the_gpu_is_filled_under_it)
{
    fork_rival();
    struct placed A = place_f64(twos()), C = place_f64(twos());
    set_tile(TILE);
    disable_direct_dispatch();
    yoke_set("devices", "gpu");
    for (int i = 0; i < 4; i++) /* every stream needs cuBLAS's handle, which takes memory too */
        assert_squares(A, C);
    overwrite(C, twos());
    yoke_trim();
    yoke_set("devices", "auto");
    yoke_release(yoke_submit("wait", YOKE_ONCE, return_when_told, NULL, NULL, 0, 2,
                             (yoke_matrix *[]){A.matrix, C.matrix},
                             (yoke_access[]){YOKE_READ_WRITE, YOKE_READ_WRITE}));
    yoke_set("devices", "gpu");
    yoke_future *product = multiply(A.matrix, A.matrix, C.matrix);
    nap(200000);
    fill_the_gpu();
    tell_to_return();
    assert_succeeds(product);
    assert_holds(C, with_diagonal(identity(N), 4), 0);
    assert_holds(A, twos(), 0);
    end_rival();
    assert_squares(A, C);
}
END_TEST

/* An idle engine gives the memory back by itself after 1.5 s, and on a busy machine checking the
 * product can take that long. So that comes last. */
START_TEST(a_calls_device_memory_serves_the_next_until_it_is_trimmed)
{
    struct placed A = place_f64(twos()), C = place_f64(twos());
    yoke_set("devices", "gpu");
    set_tile(N);
    assert_succeeds(multiply(A.matrix, A.matrix, C.matrix));
    yoke_set("devices", "cpu"); /* the product's tiles are freed before the next call is planned */
    assert_succeeds(yoke_laset(YOKE_ALL, 0, 1, yoke_new(YOKE_F64, 1, 1)));
    size_t between_calls = free_device_bytes();
    yoke_trim();
    ck_assert_uint_ge(free_device_bytes(), between_calls + 2 * sizeof(double) * N * N);
    assert_holds(C, with_diagonal(identity(N), 4), 0);
}
END_TEST

SUITE(crowding, ONLY_BY_NAME, ON_A_GPU(a_calls_device_memory_serves_the_next_until_it_is_trimmed),
      ON_A_GPU(a_gpu_that_is_full_at_the_start_is_explained_and_the_cores_work),
      ON_A_GPU(work_leaves_a_gpu_that_has_been_filled_and_returns_later),
      ON_A_GPU(small_calls_go_on_while_the_gpu_is_filled),
      ON_A_GPU(a_product_ends_though_the_gpu_is_filled_under_it));
