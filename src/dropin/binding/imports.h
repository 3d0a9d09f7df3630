/* Points the imports of each module that dlopen loads at stubs, before any of its code runs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether it is in a library that was loaded with the program, or by the time that the drop-in
 * was. */
bool is_from_startup(uintptr_t address);
