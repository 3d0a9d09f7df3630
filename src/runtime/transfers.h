/* The copies that Yoke asks for ahead of need: inputs up, and results back to the caller. */
#ifndef YOKE_TRANSFERS_H
#define YOKE_TRANSFERS_H

#include "grid.h"
#include "operation.h"

/* All three under submitter_lock. */

/* For a reader on the GPU: starts the tile's upload if it is due, and holds it back till then. */
void transfers_before_read(struct operation *op, struct tile *tile, struct starpu_task *reader);

void transfers_note_write(struct operation *op, struct tile *tile, enum route route, bool owned);

/* After the operation's last task on the tiles that it has written so far: each leaves as soon as
 * it is complete. */
void transfers_write_back(struct operation *op);

#endif
