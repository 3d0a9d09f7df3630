/* Forwards, counts and logs; and prints the profile of a process that has no engine to do that. */
#include "forward.h"

#include "runtime/dropin_hook.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* The frame of a forwarded call. What that library calls in turn is forwarded too. An address, not
 * a flag, so that a longjmp or an exception that skips its reset is noticed from further out. */
static _Thread_local uintptr_t forwarding_from;

static struct tally tally;

bool is_within_forwarded(const struct call *call)
{
    if ((uintptr_t)call >= forwarding_from)
        forwarding_from = 0;
    return forwarding_from;
}

void forward(const struct call *call, any_routine *own, enum reason reason,
             const struct minimums *settings)
{
    bool is_programs = !is_within_forwarded(call) && !call->is_query;
    if (settings->verbose && is_programs)
        dprintf(STDERR_FILENO,
                "yoke: %s, m n k %" PRId64 " %" PRId64 " %" PRId64 ": forwarded: %s\n",
                call->symbol->stem, call->m, call->n, call->k, reason_words[reason].why);
    bool counts = settings->profile && is_programs;
    struct tally_start start = tally_begin(&tally, counts ? nanoseconds_now() : 0);
    uintptr_t outer = forwarding_from;
    forwarding_from = outer ? outer : (uintptr_t)call;
    call_with_frame(own, call->frame);
    forwarding_from = outer;
    if (counts)
        tally_end(&tally, call->symbol->stem, reason, start, nanoseconds_now());
}

__attribute__((visibility("default"))) struct tally *yoke_private_tally(void)
{
    return &tally;
}

static void forget_parents_calls(void)
{
    if (tally.first)
        tally_clear(&tally);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parents_calls);
}

__attribute__((destructor)) static void print_profile(void)
{
    char *report;
    size_t length;
    bool is_due = tally.first && !tally.reported && minimums_now().profile;
    FILE *text = is_due ? open_memstream(&report, &length) : NULL;
    if (!text)
        return;
    struct tally_sum sum = {0};
    tally_add_up(&tally, &sum);
    double seconds = 1e-9 * (double)larger(1, tally.last - tally.first);
    fprintf(text,
            "\nYoke's profile: %.4f s from the first call to the last result, none of it in "
            "the engine\n",
            seconds);
    tally_print(&tally, text);
    fputc('\n', text);
    if (2 * sum.seconds >= seconds)
        tally_print_bottleneck(&sum, seconds, text);
    else
        fprintf(text,
                "The bottleneck is the program's own code between calls, at %.0f%% of the "
                "time.\n" OWN_CODE_INCLUDES "; perf can tell.\n",
                100 * (1 - sum.seconds / seconds));
    if (fclose(text) == 0)
        (void)!write(STDERR_FILENO, report, length);
    free(report);
}
