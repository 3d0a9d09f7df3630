/* Knows whether this process was forked from one with an engine. */
#include "fork.h"

#include <link.h>
#include <stdatomic.h>

static atomic_bool has_engine;
static bool is_forked;
static unsigned generation;

IN_FORKED_CHILD(begin_generation)
{
    is_forked = has_engine;
    generation++;
}

void fork_note_engine(void)
{
    has_engine = true;
}

bool process_is_forked(void)
{
    return is_forked;
}

unsigned fork_generation(void)
{
    return generation;
}

/* A child would inherit the C library's locks on its lists of libraries and of exit handlers, even
 * if held. So the linker sends the engine's calls of dl_iterate_phdr here (--wrap, in the
 * Makefile), and a fork waits for them. A child sees no libraries, since its parent may have been
 * loading one. */
static pthread_mutex_t in_c_library = PTHREAD_MUTEX_INITIALIZER;
HELD_ACROSS_FORK(in_c_library);

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
typedef int library_visitor(struct dl_phdr_info *library, size_t size, void *context);
int __real_dl_iterate_phdr(library_visitor *visit, void *context);

int __wrap_dl_iterate_phdr(library_visitor *visit, void *context)
{
    fork_hold();
    int result = is_forked ? 0 : __real_dl_iterate_phdr(visit, context);
    fork_allow();
    return result;
}
// NOLINTEND(bugprone-reserved-identifier)

void fork_hold(void)
{
    pthread_mutex_lock(&in_c_library);
}

void fork_allow(void)
{
    pthread_mutex_unlock(&in_c_library);
}
