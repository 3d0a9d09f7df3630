/* The settings that libyoke_scalapack acts on. It reads them once, from the environment. */
#pragma once

#include "dropin/minimums.h"

const struct minimums *scalapack_settings(void);
