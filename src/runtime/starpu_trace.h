/* StarPU's own trace, in FxT's format. With a StarPU that lacks FxT, it is never on. */
#ifndef YOKE_STARPU_TRACE_H
#define YOKE_STARPU_TRACE_H

#include "label.h"

#include <stdbool.h>

/* Before StarPU starts, and just after. */
void starpu_trace_ask_for(const char *path);
bool starpu_trace_is_wanted(void);
void starpu_trace_begin(void);

bool starpu_trace_is_on(void);

/* An instant on the program's lane, named by the label and the words after it. */
void starpu_trace_mark(const struct label *label, const char *words);

/* At exit, with no task left. StarPU would do it in starpu_shutdown, which Yoke never calls. */
void starpu_trace_end(void);

#endif
