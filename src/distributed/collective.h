/* Operations on distributed matrices. Every rank runs the whole of the ordinary algorithm on
 * stand-ins. A step becomes a task on the rank that has its output, and messages for its inputs. */
#ifndef YOKE_COLLECTIVE_H
#define YOKE_COLLECTIVE_H

#include "runtime/operation/operation.h"

/* The request's across_ranks, between two agreements. */
algorithm collectively;

/* Fails the other ranks' operations until each of them has come to this too. */
algorithm take_leave;

#endif
