/* Exit and fork, in a process that is not Yoke's. */
#ifndef YOKE_PROCESS_H
#define YOKE_PROCESS_H

/* Called before Yoke starts any thread. Until then a fork needs no care. */
void process_watch(void);

#endif
