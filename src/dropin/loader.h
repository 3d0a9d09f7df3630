/* The engine, which is loaded at the first call that needs it. */
#pragma once

#include "runtime/base/private_symbols.h"

// clang-format off
#define API(each) \
    each(wrap) each(wrap_batch) each(wrap_pointers) each(new) each(view) each(unwrap) each(rows) each(cols) \
    each(wait) each(wait_for) each(cancel) each(get) each(set_local) \
    each(submit) each(task_data) each(task_type) each(task_rows) each(task_ld) each(task_fail) \
    each(release) each(info) each(message) each(gpu_count) each(in_task) each(private_waits_for_user)
// clang-format on

/* Those functions and every routine, without their prefix. */
struct api {
#define MEMBER(name) __typeof__(yoke_##name) *(name);
    API(MEMBER)
#define ROUTINE(ID, name, ...) MEMBER(name)
#include "routines/table.def"
};

/* Starts the engine if need be, between waiting_begin and waiting_end. NULL if it cannot start, is
 * closed, or waits for a user's task. A call that no other library can answer may waive the last
 * two, except from within a task. */
enum insistence { IF_OPEN, EVEN_IF_CLOSED, EVEN_BESIDE_TASKS };
const struct api *loader_enter(enum insistence insistence);

bool loader_has_started(void);

/* A user's task is running, or a yoke_after holds a matrix. */
bool loader_waits_for_user(void);

/* After a failed start, in a forked child, and at exit. */
bool loader_is_closed(void);

/* Before the start this only looks for a driver. */
bool loader_may_have_gpu(void);

/* A function of an engine that is in the process already, else NULL. */
void *loader_peek(const char *name);

/* Whether the engine could find a GPU, judged once and without starting it. */
bool gpu_driver_is_present(void);
