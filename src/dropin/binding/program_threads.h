/* The count of threads that the program's own BLAS has at present. */
#pragma once

typedef int thread_counter(int mkl_domain);

/* For the library that holds the routine. NULL if it cannot tell. Callers hold forks. */
thread_counter *thread_counter_for(const void *routine);

/* For the calling thread. 0, which is no limit, without a counter. */
int thread_count(thread_counter *counter);
