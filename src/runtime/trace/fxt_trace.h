/* StarPU's own trace, in FxT's format. With a StarPU that lacks FxT, it is never on. */
#pragma once

#include "runtime/base/label.h"

#include <stdbool.h>
#include <stdint.h>

/* Before StarPU starts, and just after. */
void fxt_trace_ask_for(const char *path);
bool fxt_trace_is_wanted(void);
void fxt_trace_begin(void);

bool fxt_trace_is_on(void);

/* An instant on the program's lane, named by the label and the words after it. */
void fxt_trace_mark(const struct label *label, const char *words);

/* That for the end of a region or a future, with its length. */
void fxt_trace_mark_end(const struct label *label, const char *kind, int64_t nanoseconds);

/* At exit. StarPU would do it in starpu_shutdown, which Yoke never calls. */
void fxt_trace_end(bool tasks_have_ended);
