/* Cleans the user's labels. iconv does the decoding, since it does not depend on the program's
 * locale. */
#include "label.h"

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <wchar.h>

/* Returns the bytes written, which end with a whole character. */
static size_t convert(const char *to, const char *from, const void *input, size_t input_bytes,
                      void *output, size_t capacity)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return 0;
    char *in = (char *)input, *out = output;
    size_t left = capacity;
    iconv(converter, &in, &input_bytes, &out, &left);
    iconv_close(converter);
    return capacity - left;
}

/* XML has no room for the last two, and the two before them end a line. */
static bool is_printable(wchar_t c)
{
    return c >= ' ' && (c < 0x7f || c >= 0xa0) && c <= 0x10ffff && c != 0x2028 && c != 0x2029 &&
           c != 0xfffe && c != 0xffff;
}

/* `clean` is zeroed, and has no more than SENTENCE_BYTES. */
static void copy_cleanly(const char *text, char *clean, size_t capacity)
{
    wchar_t characters[SENTENCE_BYTES];
    size_t bytes = convert("WCHAR_T//IGNORE", "UTF-8", text, strnlen(text, sizeof characters),
                           characters, sizeof characters);
    for (size_t i = 0; i < bytes / sizeof *characters; i++)
        characters[i] = is_printable(characters[i]) ? characters[i] : ' ';
    convert("UTF-8", "WCHAR_T", characters, bytes, clean, capacity - 1);
}

struct label label_from(const char *text)
{
    struct label label = {""};
    copy_cleanly(text, label.text, sizeof label.text);
    return label;
}

struct sentence sentence_from(const char *text)
{
    struct sentence sentence = {""};
    copy_cleanly(text && *text ? text : "no reason was given", sentence.text, sizeof sentence.text);
    return sentence;
}
