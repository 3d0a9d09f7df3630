/* Ends the process where the engine's presence would keep it alive. */
#pragma once

void watchdog_start(void);

/* From the thread that exits. Both can be called in a signal handler. */
void watchdog_note_exit(void);
void watchdog_note_status(int status);
