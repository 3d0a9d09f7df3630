/* A file's writer holds a lock on it, and its first line names the writer and the run. */
#include "trace_file.h"

#include "runtime/base/base.h"
#include "runtime/base/parse.h"
#include "runtime/machine/local_ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RUN_BEGINS "{\"otherData\":{\"run\":\""
#define PROCESS_BEGINS "\",\"process\":\""
#define FIRST_LINE                                                                                 \
    RUN_BEGINS "%s" PROCESS_BEGINS "%s\"},\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n"

/* The bytes that are locked: while the first line is read and written, and until the end. */
enum { BEING_CLAIMED, BEING_WRITTEN };
enum { NAME_BYTES = PATH_MAX + 32 };

struct writer {
    char run[RUN_NAME_BYTES], process[RUN_NAME_BYTES];
};

static int open_high(const char *path, int access)
{
    int low = open(path, access | O_CREAT | O_CLOEXEC, 0666);
    if (low < 0)
        return -1;
    int high = fcntl(low, F_DUPFD_CLOEXEC, (int)smaller(sysconf(_SC_OPEN_MAX), 1024) * 3 / 4);
    close(low);
    return high;
}

int open_trace_file(const char *path)
{
    return open_high(path, O_WRONLY);
}

bool trace_file_is_stream(const char *path)
{
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return true;
    return strncmp(path, "/dev/", strlen("/dev/")) == 0 &&
           strncmp(path, "/dev/shm/", strlen("/dev/shm/")) != 0;
}

static void number_path(char name[NAME_BYTES], const char *path, const char *word, long number)
{
    const char *extension = strrchr(basename(path), '.');
    extension = extension ? extension : path + strlen(path);
    snprintf(name, NAME_BYTES, "%.*s.%s%ld%s", (int)(extension - path), path, word, number,
             extension);
}

const char *trace_path_for_rank(const char *path)
{
    static char own[NAME_BYTES], given[PATH_MAX];
    long rank = local_ranks_rank_in_job();
    if (!path || rank == 0 || !copy_trimmed(given, sizeof given, path) || !*given ||
        trace_file_is_stream(given))
        return path;
    number_path(own, given, "", rank);
    return own;
}

/* False only if another process has the byte: some file systems have no locks. */
static bool lock_byte(int file, int command, short type, off_t byte)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    int result;
    while ((result = fcntl(file, command, &range)) < 0 && errno == EINTR)
        continue;
    return result == 0 || (errno != EAGAIN && errno != EACCES);
}

static struct writer writer_of(int file)
{
    struct writer writer = {"", ""};
    char line[256] = "";
    if (pread(file, line, sizeof line - 1, 0) > 0)
        sscanf(line, RUN_BEGINS "%47[0-9-]" PROCESS_BEGINS "%47[0-9]", writer.run, writer.process);
    return writer;
}

/* A failure to write shows at the next line. */
static void begin(int file, const struct writer *self)
{
    (void)!ftruncate(file, 0); /* a pipe has nothing to truncate */
    dprintf(file, FIRST_LINE, self->run, self->process);
}

/* Beside a process that is still writing, this one joins its run, and so spares that run's files.
 */
static bool claim(int file, struct writer *self, bool may_join)
{
    lock_byte(file, F_SETLKW, F_WRLCK, BEING_CLAIMED);
    const struct writer last = writer_of(file);
    if (!lock_byte(file, F_SETLK, F_WRLCK, BEING_WRITTEN)) {
        if (may_join && *last.run)
            memcpy(self->run, last.run, sizeof self->run);
        return false;
    }
    if (strcmp(last.run, self->run) == 0 && strcmp(last.process, self->process) != 0)
        return false;
    begin(file, self);
    lock_byte(file, F_SETLK, F_UNLCK, BEING_CLAIMED);
    return true;
}

int trace_file_begin(int opened, const char *path)
{
    if (opened < 0)
        return opened;
    struct writer self;
    trace_run_name(self.run);
    snprintf(self.process, sizeof self.process, "%d", getpid());
    if (trace_file_is_stream(path)) {
        begin(opened, &self);
        return opened;
    }
    close(opened); /* it must be read too */
    char name[NAME_BYTES];
    for (long number = 1;; number++) {
        number_path(name, path, "process", number);
        int file = open_high(number == 1 ? path : name, O_RDWR);
        if (file < 0)
            dprintf(STDERR_FILENO, "yoke: there is no trace, since %s cannot be opened: %s\n",
                    number == 1 ? path : name, strerror(errno));
        if (file < 0 || claim(file, &self, number == 1))
            return file;
        close(file);
    }
}
