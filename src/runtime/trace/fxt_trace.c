/* Begins and ends StarPU's trace. FxT keeps events in a buffer of fixed size, and writes that out
 * whenever it is full. */
#include "fxt_trace.h"

#include "runtime/base/base.h"
#include "runtime/base/fork.h"
#include "trace_file.h"

#include <starpu.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <yoke.h>

static char file[32];
static atomic_bool on;

/* FxT opens it late, and exits if it cannot. So it gets a name that lasts as long as the process.
 */
void fxt_trace_ask_for(const char *path)
{
    snprintf(file, sizeof file, "/proc/self/fd/%d", open_trace_file(path));
    if (access(file, W_OK) != 0)
        *file = '\0';
}

bool fxt_trace_is_on(void)
{
    return on && !process_is_forked();
}

void fxt_trace_mark(const struct label *label, const char *words)
{
    if (!fxt_trace_is_on())
        return;
    char text[2 * LABEL_BYTES];
    snprintf(text, sizeof text, "%s %s", label->text, words);
    /* Paje's strings have no escapes, and its tools' tables have no quotes. */
    static const char unfit[] = "\"\\,", stand_ins[] = "'/;";
    for (char *c = text; (c = strpbrk(c, unfit));)
        *c = stand_ins[strchr(unfit, *c) - unfit];
    starpu_fxt_trace_user_event_string(text);
}

#ifdef STARPU_USE_FXT
#include <fxt/fut.h>

bool fxt_trace_is_wanted(void)
{
    return *file;
}

void fxt_trace_begin(void)
{
    /* StarPU 1.4's WORKER_VERBOSE: a polling worker could fill a disk with those, and one that
     * sleeps in Yoke's policy would seem to be scheduling. STARPU_FXT_EVENTS could say the same,
     * but is read with strtok, which the program may be using. */
    const unsigned worker_details = FUT_KEYMASK7;
    if (!*file)
        return;
    fut_set_filename(file);
    fut_keychange(FUT_DISABLE, worker_details, gettid());
    on = true;
}

void fxt_trace_end(bool tasks_have_ended)
{
    if (!fxt_trace_is_on() || access(file, W_OK) != 0)
        return;
    on = false;
    /* A future is ready a moment before StarPU has recorded the end of its last task. Nothing tells
     * when an event that has been begun is complete. */
    if (tasks_have_ended)
        starpu_task_wait_for_all();
    starpu_fxt_stop_profiling();
    nap(10000);
    fut_endup(file);
}
#else
bool fxt_trace_is_wanted(void)
{
    return false;
}

void fxt_trace_begin(void)
{
}

void fxt_trace_end(bool tasks_have_ended)
{
    (void)tasks_have_ended;
}
#endif

void fxt_trace_mark_end(const struct label *label, const char *kind, int64_t nanoseconds)
{
    if (!fxt_trace_is_on())
        return;
    char words[64];
    snprintf(words, sizeof words, "(%s) ends after %lld us", kind, (long long)nanoseconds / 1000);
    fxt_trace_mark(label, words);
}
