/* Writes each event as it ends, on a line of its own. So a trace of any length takes no memory, and
 * that of a process that was killed lacks only its last line. */
#include "trace.h"

#include "runtime/base/fork.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/gpus.h"
#include "runtime/machine/resources.h"
#include "stretches.h"
#include "trace_file.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Microseconds are printed from integers: the program's locale may have a decimal comma. */
#define TIME "%" PRId64 ".%03" PRId64
#define TIME_OF(nanoseconds) (nanoseconds) / 1000, (nanoseconds) % 1000

/* In place of a descriptor. Most children of a fork only exec, so their file waits for an event. */
enum { NONE = -1, NOT_BEGUN = -2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int file = NONE;
static char path_given[PATH_MAX];
static int64_t loaded_at;
static bool lane_is_named[LANE_LIMIT];
static uint64_t pairs; /* of events that begin and end something: the last one's id */

__attribute__((constructor(101))) static void note_time(void)
{
    loaded_at = nanoseconds_now();
}

bool trace_is_on(void)
{
    return file != NONE;
}

PRINTF_LIKE(1, 2) static void put(const char *format, ...)
{
    static char line[1024]; /* twice the longest */
    va_list values;
    va_start(values, format);
    size_t length = vsnprintf(line, sizeof line, format, values);
    va_end(values);
    for (size_t done = 0; done < length && file >= 0;) {
        ssize_t written = write(file, line + done, length - done);
        done += larger(0, written);
        if (written >= 0 || errno == EINTR)
            continue;
        dprintf(STDERR_FILENO, "yoke: the trace ends here, since it cannot be written: %s\n",
                strerror(errno));
        close(atomic_exchange(&file, NONE));
    }
}

static void begin_file(int opened)
{
    memset(lane_is_named, 0, sizeof lane_is_named);
    file = trace_file_begin(opened, path_given);
    put("{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"Yoke\"}}");
}

static void lock_for_event(void)
{
    pthread_mutex_lock(&lock);
    if (file == NOT_BEGUN)
        begin_file(open_trace_file(path_given));
}

static void complete_file(void)
{
    if (!trace_is_on())
        return;
    gpus_flush_events();
    stretches_end();
    pthread_mutex_lock(&lock);
    put("\n]}\n");
    int completed = atomic_exchange(&file, NONE);
    if (completed >= 0)
        close(completed);
    pthread_mutex_unlock(&lock);
}

bool trace_to(const char *path)
{
    /* Not truncated yet: it may be the file that is about to be completed. */
    int opened = *path ? open_trace_file(path) : NONE;
    if (*path && opened < 0)
        return false;
    complete_file();
    if (opened < 0)
        return true;
    pthread_mutex_lock(&lock);
    snprintf(path_given, sizeof path_given, "%s", path);
    begin_file(opened);
    pthread_mutex_unlock(&lock);
    return true;
}

static void name_lane(int lane)
{
    if (lane >= LANE_LIMIT || lane_is_named[lane])
        return;
    lane_is_named[lane] = true;
    char name[64], gpu[32] = "";
    int within = lane % LANES_A_GPU;
    if (lane < CORE_LANES && gpus.count > 1)
        snprintf(gpu, sizeof gpu, "%s ", gpus.used[lane / LANES_A_GPU]->label);
    if (is_message_lane(lane))
        snprintf(name, sizeof name, "%s", lane == SEND_LANE ? "sends" : "receives");
    else if (lane >= CORE_LANES)
        snprintf(name, sizeof name, "core %d", lane - CORE_LANES);
    else if (within >= STREAM_LANES)
        snprintf(name, sizeof name, "%sstream %d", *gpu ? gpu : "GPU ", within - STREAM_LANES);
    else
        snprintf(name, sizeof name, "%s%s", gpu, within - COPY_LANES == UP ? "upload" : "download");
    put(",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%d,\"name\":\"thread_name\",\"args\":{\"name\":\"%s\"}"
        "}",
        lane, name);
}

/* A lane that stays empty tells as much as a full one. */
static void name_usual_lanes(void)
{
    FOR_EACH_GPU (gpu, ALL_GPUS)
        for (int lane = COPY_LANES; lane < STREAM_LANES + gpu->streams; lane++)
            name_lane(gpu->index * LANES_A_GPU + lane);
    for (int core = 0; core < resources.cpu_workers; core++)
        name_lane(CORE_LANES + core);
}

struct quoted {
    char text[2 * LABEL_BYTES];
};

static struct quoted quote(const struct label *label)
{
    struct quoted quoted = {""};
    char *out = quoted.text;
    for (const char *in = label->text; *in; *out++ = *in++)
        if (*in == '"' || *in == '\\')
            *out++ = '\\';
    return quoted;
}

void trace_add(const struct event *event, int64_t start, int64_t end)
{
    char busy[48] = "";
    if (event->busy)
        snprintf(busy, sizeof busy, ",\"busy\":" TIME, TIME_OF(event->busy));
    lock_for_event();
    if (!lane_is_named[CORE_LANES])
        name_usual_lanes();
    name_lane(event->lane);
    put(",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"name\":\"%s\",\"cat\":\"%s\",\"ts\":" TIME
        ",\"dur\":" TIME ",\"args\":{\"operation\":%" PRIu64
        ",\"tile\":[%d,%d],\"flops\":%.0f,\"bytes\":%.0f,\"region\":\"%s\"%s}}",
        event->lane, event->name, event->category, TIME_OF(larger(0, start - loaded_at)),
        TIME_OF(larger(0, end - start)), event->operation, event->row, event->col, event->flops,
        event->bytes, quote(&event->region).text, busy);
    pthread_mutex_unlock(&lock);
}

/* Messages overlap without nesting, which the format allows only for pairs with an id. */
void trace_add_message(const struct event *event, int peer, int64_t start, int64_t end)
{
    const int64_t times[] = {larger(0, start - loaded_at), larger(0, end - loaded_at)};
    lock_for_event();
    name_lane(event->lane);
    pairs++;
    for (int i = 0; i < COUNT_OF(times); i++)
        put(",\n{\"ph\":\"%c\",\"pid\":1,\"tid\":%d,\"id\":%" PRIu64
            ",\"name\":\"%s\",\"cat\":\"%s\","
            "\"ts\":" TIME ",\"args\":{\"operation\":%" PRIu64 ",\"peer\":%d,\"bytes\":%.0f}}",
            "be"[i], event -> lane, pairs, event -> name, event -> category, TIME_OF(times[i]),
            event -> operation, peer, event -> bytes);
    pthread_mutex_unlock(&lock);
}

void trace_add_label(const char *kind, const struct label *label, uint64_t operation, int64_t start,
                     int64_t end)
{
    const int64_t times[] = {larger(0, start - loaded_at), larger(0, end - loaded_at)};
    lock_for_event();
    pairs++;
    for (int i = 0; i < COUNT_OF(times); i++)
        put(",\n{\"ph\":\"%c\",\"pid\":1,\"id\":%" PRIu64 ",\"name\":\"%s\",\"cat\":\"%s\","
            "\"ts\":" TIME ",\"args\":{\"operation\":%" PRIu64 "}}",
            "be"[i], pairs, quote(label).text, kind, TIME_OF(times[i]), operation);
    pthread_mutex_unlock(&lock);
}

/* The child gets a file of its own, unless the trace goes to a device or a pipe. */
IN_FORKED_CHILD(restart_trace)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    file = trace_is_on() && !trace_file_is_stream(path_given) ? NOT_BEGUN : NONE;
}
