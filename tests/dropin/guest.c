/* A program that forks, exits, takes signals or meets its limits during BLAS calls: guest WORD. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void dgemm_(const char *, ...);
void dgesv_(const int *, ...);

enum { SMALL = 8, MEDIUM = 2500, LONG = 9000, STATUS = 7, MIB = 1 << 20 };

static _Thread_local double *a, *c;
static _Thread_local size_t bytes;

static void allocate(int n)
{
    bytes = sizeof *a * n * n;
    a = mmap(NULL, 2 * bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    c = a + (size_t)n * n;
    a[0] = 2;
    c[0] = 1;
}

static void release(void)
{
    munmap(a, 2 * bytes);
}

static int multiply(int n)
{
    const double one = 1;
    dgemm_("N", "N", &n, &n, &n, &one, a, &n, a, &n, &one, c, &n);
    return c[0] == 5;
}

static int product_is_right(int n)
{
    allocate(n);
    int right = multiply(n);
    release();
    return right;
}

static void say(int right)
{
    printf("%s, %s the engine\n", right ? "right" : "WRONG",
           dlopen("libyoke.so.0", RTLD_NOW | RTLD_NOLOAD) ? "with" : "without");
}

static atomic_bool stop;

static void *keep_multiplying(void *unused)
{
    allocate(SMALL);
    while (!stop)
        multiply(SMALL);
    return unused;
}

/* Each child's call is its routine's first, which needs the dynamic loader. */
static void fork_during_calls(void)
{
    pthread_t thread;
    int status = 0;
    pthread_create(&thread, NULL, keep_multiplying, NULL);
    for (int i = 0; i < 300 && status == 0; i++) {
        if (fork() == 0) {
            int two = 2, one = 1, pivots[2], info;
            double b[] = {8, 6};
            alarm(10);
            dgesv_(&two, &one, (double[]){0, 2, 4, 0}, &two, pivots, b, &two, &info);
            _exit(b[0] != 3 || getenv("MOCK_IS_HALF_LOADED"));
        }
        wait(&status);
    }
    stop = 1;
    pthread_join(thread, NULL);
    printf("children end with %d\n", status);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double *due; /* shared with the parent, which times the child's end */

static void in_a_moment(void (*handler)(int), int microseconds_between)
{
    signal(SIGALRM, handler);
    *due = seconds_now() + 0.3;
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds_between}, {0, 300000}}, NULL);
}

static void mask_alarm(int how)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGALRM);
    pthread_sigmask(how, &set, NULL);
}

static void exit_now(int unused)
{
    (void)unused;
    exit(STATUS); // NOLINT(bugprone-signal-handler)
}

static void *multiply_for_long(void *unused)
{
    mask_alarm(SIG_UNBLOCK);
    allocate(LONG);
    multiply(LONG);
    puts("the call returned");
    return unused;
}

static void *exit_soon(void *unused)
{
    usleep(300000);
    *due = seconds_now();
    exit(STATUS);
    return unused;
}

static pthread_t other;

static void join_other(void)
{
    pthread_join(other, NULL);
}

/* The engine would crash on the arrays, if it were still at work. */
static void release_and_linger(void)
{
    release();
    usleep(100000);
}

static sigjmp_buf way_out;

static void jump(int signal)
{
    siglongjmp(way_out, signal); // NOLINT(bugprone-signal-handler)
}

static void end_by(const char *way)
{
    if (strcmp(way, "exit-joins") == 0) {
        pthread_create(&other, NULL, multiply_for_long, NULL);
        atexit(join_other);
        exit_soon(NULL);
    } else if (strcmp(way, "exit-on-thread-joins") == 0) {
        pthread_t exiting;
        pthread_create(&other, NULL, multiply_for_long, NULL);
        atexit(join_other);
        pthread_create(&exiting, NULL, exit_soon, NULL);
        pthread_join(exiting, NULL);
    } else if (strcmp(way, "exit-beside") == 0) {
        pthread_create(&other, NULL, exit_soon, NULL);
    } else if (strcmp(way, "exit-after-jump") == 0) {
        in_a_moment(jump, 0);
        if (sigsetjmp(way_out, 1)) {
            release_and_linger();
            exit(product_is_right(SMALL) ? STATUS : 1);
        }
    } else {
        atexit(release_and_linger);
        in_a_moment(exit_now, 0);
        if (strcmp(way, "exit-in-threads-handler") == 0) {
            mask_alarm(SIG_BLOCK);
            pthread_create(&other, NULL, multiply_for_long, NULL);
            join_other();
        }
    }
    multiply_for_long(NULL);
}

static void time_the_end(const char *way)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        product_is_right(SMALL);
        end_by(way);
        _exit(1);
    }
    waitpid(child, &status, 0);
    printf("status %#x, %s\n", status, seconds_now() - *due < 1 ? "in time" : "LATE");
}

static volatile sig_atomic_t ticks;

static void tick(int unused)
{
    (void)unused;
    ticks++;
}

static void count_signals(void)
{
    product_is_right(SMALL);
    in_a_moment(tick, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
    int right = product_is_right(MEDIUM);
    say(right && ticks >= 5);
}

static void leave_only(int64_t megabytes)
{
    char text[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    (void)!fgets(text, sizeof text, file);
    fclose(file);
    rlim_t limit = strtol(text, NULL, 10) * getpagesize() + megabytes * MIB;
    setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit});
}

static void *say_product(void *unused)
{
    say(product_is_right(SMALL));
    return unused;
}

int main(int argc, char **argv)
{
    const char *word = argv[argc - 1];
    due = mmap(NULL, sizeof *due, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (strcmp(word, "fork") == 0) {
        fork_during_calls();
    } else if (strncmp(word, "exit", 4) == 0) {
        time_the_end(word);
    } else if (strcmp(word, "signals") == 0) {
        count_signals();
    } else if (strcmp(word, "fill") == 0) {
        leave_only(2048);
        int right = product_is_right(SMALL);
        void *volatile rest = malloc((size_t)1850 * MIB);
        say(right && rest);
        free(rest);
    } else if (strcmp(word, "squeeze") == 0) {
        product_is_right(200);
        allocate(200);
        leave_only(0);
        say(multiply(200));
    } else {
        pthread_attr_t small;
        pthread_attr_init(&small);
        pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
        pthread_create(&other, &small, say_product, NULL);
        join_other();
    }
    return 0;
}
