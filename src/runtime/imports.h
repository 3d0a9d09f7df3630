/* Redirects a loaded library's calls into other libraries, by rewriting its global offset table. */
#ifndef YOKE_IMPORTS_H
#define YOKE_IMPORTS_H

#include <link.h>

struct redirection {
    const char *name; /* NULL ends a list */
    void *to;
};

/* To do it again changes nothing. */
void imports_redirect(const struct dl_phdr_info *library, const struct redirection *list);

#endif
