/* Gives each call to the engine or to the program's ScaLAPACK, alike on all ranks. */
#pragma once

#include "arguments.h"

void dispatch(struct symbol *symbol, uintptr_t caller, void *const words[WORD_COUNT]);
