/* Writes events as they end, so that a trace of any length takes no memory. */
#include "trace.h"

#include "base.h"
#include "gpu.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int file = -1;
static int64_t origin;
static bool lane_is_named[LANE_LIMIT];

bool trace_is_on(void)
{
    return file >= 0;
}

static void complete_file(void)
{
    if (!trace_is_on())
        return;
    gpu_spans_flush();
    pthread_mutex_lock(&lock);
    if (trace_is_on()) {
        dprintf(file, "\n]}\n");
        close(atomic_exchange(&file, -1));
    }
    pthread_mutex_unlock(&lock);
}

bool trace_to(const char *path)
{
    /* Not truncated yet: it may be the file that is about to be completed. */
    int opened = *path ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (*path && opened < 0)
        return false;
    complete_file();
    if (opened < 0)
        return true;
    pthread_mutex_lock(&lock);
    (void)!ftruncate(opened, 0); /* a pipe has nothing to truncate */
    dprintf(opened,
            "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n"
            "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"Yoke\"}}");
    memset(lane_is_named, 0, sizeof lane_is_named);
    origin = nanoseconds_now();
    file = opened;
    pthread_mutex_unlock(&lock);
    return true;
}

static void name_lane(int lane)
{
    char name[32];
    if (lane >= CORE_LANES)
        snprintf(name, sizeof name, "core %d", lane - CORE_LANES);
    else if (lane >= STREAM_LANES)
        snprintf(name, sizeof name, "GPU stream %d", lane - STREAM_LANES);
    else
        snprintf(name, sizeof name, "%s", lane - COPY_LANES == UP ? "upload" : "download");
    dprintf(file,
            ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%d,\"name\":\"thread_name\",\"args\":{\"name\":\"%"
            "s\"}}",
            lane, name);
}

void trace_add(const struct trace_event *event, int64_t start, int64_t end)
{
    pthread_mutex_lock(&lock);
    if (trace_is_on()) {
        if (event->lane < LANE_LIMIT && !lane_is_named[event->lane]) {
            lane_is_named[event->lane] = true;
            name_lane(event->lane);
        }
        /* Microseconds are printed from integers: the program's locale may have a decimal comma. */
        int64_t at = larger(0, start - origin), length = larger(0, end - start);
        dprintf(file,
                ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"name\":\"%s\",\"cat\":\"%s\","
                "\"ts\":%" PRId64 ".%03" PRId64 ",\"dur\":%" PRId64 ".%03" PRId64
                ",\"args\":{\"operation\":%" PRIu64 ",\"flops\":%.0f,\"bytes\":%.0f}}",
                event->lane, event->name, event->category, at / 1000, at % 1000, length / 1000,
                length % 1000, event->operation, event->flops, event->bytes);
    }
    pthread_mutex_unlock(&lock);
}

void trace_forget(void)
{
    file = -1;
}
