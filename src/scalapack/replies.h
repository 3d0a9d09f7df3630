/* The outputs that ScaLAPACK has, and Yoke has not. */
#pragma once

#include "arguments.h"

/* ScaLAPACK's pivots count from the first row of the whole matrix, and Yoke's from the part's. */
void shift_pivots(const struct call *call, int sign);

/* After the engine has had the call. False, with the operands intact, if it is to be forwarded. */
bool reply(const struct call *call);
