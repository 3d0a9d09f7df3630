/* Row swaps in a column of tiles that spans several ranks. */
#pragma once

#include "proxy.h"

/* Gives the matrix its workspace. Without memory it fails `dag`. */
void swaps_open(struct dag *dag, struct proxy *matrix);

/* Carries out submit_laswp on proxies. */
void swaps_make(struct dag *dag, const struct arguments *args);
