/* Reads a list of devices, such as "0, 1" or "cuda opencl:2". */
#include "gpu_choice.h"

#include "runtime/base/fork.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char SEPARATORS[] = ", \t";

struct choice {
    uint64_t is_given, all_gpus[BACK_ENDS], numbers[BACK_ENDS]; /* of one size, for memcmp */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
FREED_BY_FORK(lock);
static struct choice chosen;
static bool closed;

/* Returns the rest of the text, or NULL. A bare number is CUDA's. */
static const char *read_item(const char *text, struct choice *choice)
{
    for (enum back_end_id back_end = CUDA_BACK_END; back_end < BACK_ENDS; back_end++) {
        size_t length = strlen(back_end_names[back_end]);
        const char *digits = text;
        if (strncasecmp(text, back_end_names[back_end], length) == 0) {
            const char *colon = text + length + strspn(text + length, " \t");
            if (*colon != ':') {
                choice->all_gpus[back_end] = true;
                return text + length;
            }
            digits = colon + 1 + strspn(colon + 1, " \t");
        }
        if (!isdigit((unsigned char)*digits))
            continue;
        char *end;
        unsigned long number = strtoul(digits, &end, 10);
        choice->numbers[back_end] |= number < 64 ? UINT64_C(1) << number : 0;
        return number < 64 ? end : NULL;
    }
    return NULL;
}

static bool read_list(const char *text, struct choice *choice)
{
    if (!*text || strcasecmp(text, "auto") == 0)
        return true;
    choice->is_given = true;
    if (strcasecmp(text, "none") == 0)
        return true;
    do {
        text = read_item(text, choice);
        if (!text || (*text && !strchr(SEPARATORS, *text)))
            return false;
        text += strspn(text, SEPARATORS);
    } while (*text);
    return true;
}

bool gpu_choice_set(const char *text)
{
    struct choice choice = {0};
    bool taken = read_list(text, &choice);
    pthread_mutex_lock(&lock);
    if (closed)
        taken &= memcmp(&choice, &chosen, sizeof choice) == 0;
    else if (taken)
        chosen = choice;
    pthread_mutex_unlock(&lock);
    errno = 0;
    return taken;
}

void gpu_choice_close(void)
{
    pthread_mutex_lock(&lock);
    closed = true;
    pthread_mutex_unlock(&lock);
}

bool gpu_choice_is_auto(void)
{
    return !chosen.is_given;
}

bool gpu_choice_names(enum back_end_id back_end)
{
    return chosen.all_gpus[back_end] || chosen.numbers[back_end];
}

bool gpu_choice_includes(const struct gpu *gpu)
{
    return (chosen.numbers[gpu->back_end] >> gpu->number & 1) ||
           (!gpu->is_processor && (!chosen.is_given || chosen.all_gpus[gpu->back_end]));
}

uint64_t gpu_choice_numbers(enum back_end_id back_end)
{
    return chosen.numbers[back_end];
}
