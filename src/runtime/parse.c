/* Parsers for the values of settings. They do not depend on the program's locale. */
#include "parse.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char white_space[] = " \t\r\n\v\f";

bool copy_trimmed(char *copy, size_t capacity, const char *text)
{
    text += strspn(text, white_space);
    size_t length = strlen(text);
    while (length > 0 && strchr(white_space, text[length - 1]))
        length--;
    if (length >= capacity)
        return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    return true;
}

bool parse_count(const char *text, int64_t *count)
{
    char *end;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return errno == 0 && *end == '\0' && *count > 0;
}

bool parse_choice(const char *text, const char *const *choices, int64_t *index)
{
    for (*index = 0; choices[*index]; ++*index)
        if (strcasecmp(text, choices[*index]) == 0)
            return true;
    return false;
}

bool parse_minimum(const char *text, int64_t *minimum)
{
    return parse_count(strcmp(text, "0") == 0 ? "1" : text, minimum);
}

const char *const device_choices[] = {"auto", "cpu", "gpu", NULL};

bool parse_devices(const char *text, int64_t *devices)
{
    return parse_choice(text, device_choices, devices);
}

bool parse_switch(const char *text, bool *on)
{
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true", NULL};
    int64_t index;
    bool known = parse_choice(text, words, &index);
    *on = known ? index % 2 : *on;
    return known;
}

bool parse_size(const char *text, int64_t *bytes)
{
    static const char *const units[] = {"",    "b", "bytes", "k",   "kb", "kib", "m",   "mb",
                                        "mib", "g", "gb",    "gib", "t",  "tb",  "tib", NULL};
    enum { SPELLINGS = 3 };
    double number = 0, scale = 1;
    for (; *text >= '0' && *text <= '9'; text++)
        number = 10 * number + (*text - '0');
    if (*text == '.')
        for (text++; *text >= '0' && *text <= '9' && scale < 1e15; text++) {
            number = 10 * number + (*text - '0');
            scale *= 10;
        }
    int64_t unit;
    if (!parse_choice(text + strspn(text, white_space), units, &unit))
        return false;
    if (unit < SPELLINGS && scale > 1) /* 1.024 is no number of bytes */
        return false;
    number = number / scale * (double)(INT64_C(1) << (10 * (unit / SPELLINGS)));
    if (!(number >= 1 && number < 0x1p62))
        return false;
    *bytes = (int64_t)number;
    return true;
}
