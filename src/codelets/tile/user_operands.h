/* The user's function gets each matrix in one piece, wherever its tiles or chunks are. */
#pragma once

#include "codelets/common/sequence.h"
#include "user_task.h"

/* The view in one of those items. Where they are a list, the stride is that of packed items. */
struct block block_in_item(struct view view, const struct items *items, int64_t item);

/* Operand i of the call, which is not cut into chunks. A GPU may have to gather it. */
struct part part_in_one_piece(struct sequence *s, int i);
void part_put_back(struct sequence *s, int i, struct part part);
