/* Prints the profile of a process that has no engine to do that. */
#include "minimums.h"
#include "runtime/base/base.h"
#include "runtime/base/private_symbols.h"
#include "runtime/trace/forwarded_calls.h"

#include <stdlib.h>
#include <unistd.h>

__attribute__((destructor)) static void print_profile(void)
{
    const struct forwarded_calls *forwarded = yoke_private_forwarded_calls();
    char *report;
    size_t length;
    bool is_due = forwarded->first && !forwarded->reported && minimums_now().profile;
    FILE *text = is_due ? open_memstream(&report, &length) : NULL;
    if (!text)
        return;
    struct forwarded_sum sum = {0};
    forwarded_add_up(forwarded, &sum);
    double seconds = 1e-9 * (double)larger(1, forwarded->last - forwarded->first);
    fprintf(text,
            "\nYoke's profile: %.4f s from the first call to the last result, none of it in "
            "the engine\n",
            seconds);
    forwarded_print(forwarded, text);
    fputc('\n', text);
    if (2 * sum.seconds >= seconds)
        forwarded_print_bottleneck(&sum, seconds, text);
    else
        fprintf(text,
                "The bottleneck is the program's own code between calls, at %.0f%% of the "
                "time.\n" ADVICE_ON_OWN_CODE "\n",
                100 * (1 - sum.seconds / seconds));
    if (fclose(text) == 0)
        (void)!write(STDERR_FILENO, report, length);
    free(report);
}
