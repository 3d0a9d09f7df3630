/* A program for yoke trace: traced ORDER TILE LABEL. It factors X X', and then a matrix so tall
 * that one task has TALL tiles. The label "kill" kills it in between, and with "exit" a task
 * of its own ends it. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke.h>

#ifndef TALL
#define TALL 1000
#endif

static void look(yoke_task *task, void *label)
{
    (void)task;
    if (strcmp(label, "exit") == 0)
        exit(4);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const int64_t n = strtoll(argv[1], NULL, 10), tile = strtoll(argv[2], NULL, 10);
    const char *label = argv[3];
    yoke_set("tile", argv[2]);
    yoke_matrix *x = yoke_new(YOKE_F64, n, n), *a = yoke_new(YOKE_F64, n, n);
    yoke_matrix *tall = yoke_new(YOKE_F64, TALL * tile, tile),
                *pivots = yoke_new(YOKE_I32, tile, 1);

    yoke_region_begin(label);
    yoke_release(yoke_laset(YOKE_ALL, 1, 2, x));
    yoke_release(yoke_gemm(YOKE_NO_TRANS, YOKE_TRANS, 1, x, x, 0, a));
    yoke_future *factored = yoke_label(yoke_potrf(YOKE_LOWER, a), label);
    yoke_status status = yoke_wait(factored);
    yoke_region_end();
    if (strcmp(label, "kill") == 0)
        raise(SIGKILL);

    yoke_set_local("devices", "cpu");
    yoke_wait(yoke_submit(label, YOKE_EACH_LOWER_TILE, look, NULL, argv[3], 0, 1, &a,
                          (yoke_access[]){YOKE_READ}));
    yoke_set_local("devices", NULL);

    yoke_release(yoke_laset(YOKE_ALL, 1, 2, tall));
    if (status == YOKE_OK)
        status = yoke_wait(yoke_getrf(tall, pivots));
    puts(status == YOKE_OK ? "computed" : "failed");
    return status;
}
