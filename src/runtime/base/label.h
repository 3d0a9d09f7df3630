/* The user's text, made fit for any output. */
#pragma once

enum { LABEL_BYTES = 101, SENTENCE_BYTES = 251 };

/* Valid UTF-8 on one line. Each output still has to quote it. */
struct label {
    char text[LABEL_BYTES];
};

/* Bytes that are not UTF-8 are dropped, control characters become spaces, and the end is cut. */
struct label label_from(const char *text);

/* The same for the reason of a failure, which may be NULL. */
struct sentence {
    char text[SENTENCE_BYTES];
};

struct sentence sentence_from(const char *text);
