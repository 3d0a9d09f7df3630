/* The matrices that may have tiles on a GPU. Only the thread that plans uses these. */
#ifndef YOKE_RESIDENTS_H
#define YOKE_RESIDENTS_H

struct grid;

/* Either does nothing if there is nothing to do. */
void residents_add(struct grid *grid);
void residents_remove(struct grid *grid);

/* Brings home those that no operation is using, and gives the system the memory that is free. */
void residents_send_home(void);

#endif
