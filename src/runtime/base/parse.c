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

const char *const eigensolver_choices[] = {"auto", "tiled", "library", NULL};

bool parse_eigensolver(const char *text, int64_t *eigensolver)
{
    return parse_choice(text, eigensolver_choices, eigensolver);
}

const char *const arithmetic_choices[] = {"auto", "native", "int8", NULL};

bool parse_arithmetic(const char *text, int64_t *arithmetic)
{
    return parse_choice(text, arithmetic_choices, arithmetic);
}

bool parse_switch(const char *text, bool *on)
{
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true", NULL};
    int64_t index;
    bool known = parse_choice(text, words, &index);
    *on = known ? index % 2 : *on;
    return known;
}

/* In integers, since a double would round the sizes past 2^53. Part of a byte is dropped. */
bool parse_size(const char *text, int64_t *bytes)
{
    static const char *const units[] = {"",    "b", "bytes", "k",   "kb", "kib", "m",   "mb",
                                        "mib", "g", "gb",    "gib", "t",  "tb",  "tib", NULL};
    static const char digits[] = "0123456789";
    enum { SPELLINGS = 3 };
    const char *point = text + strspn(text, digits), *decimals = point + (*point == '.');
    const char *end = decimals + strspn(decimals, digits);
    int64_t unit;
    if (!parse_choice(end + strspn(end, white_space), units, &unit))
        return false;
    if (unit < SPELLINGS && end > decimals) /* 1.024 is no number of bytes */
        return false;
    const int64_t scale = INT64_C(1) << (10 * (unit / SPELLINGS)), limit = INT64_C(1) << 62;
    int64_t whole = point > text ? strtoll(text, NULL, 10) : 0, part = 0;
    while (end > decimals)
        part = (part + (*--end - '0') * scale) / 10;
    if (whole >= limit / scale || whole + part == 0)
        return false;
    *bytes = whole * scale + part;
    return true;
}
