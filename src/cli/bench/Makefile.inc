yoke_measure_SOURCES += %D%/batch.c %D%/bench.c %D%/bench.h %D%/busy_loop.c %D%/entries.c %D%/entries.h \
	%D%/first_call.c %D%/iterations.c %D%/iterations.h %D%/job.c %D%/job.h %D%/job_list.c %D%/kept.c %D%/kept.h \
	%D%/options.c %D%/report.c %D%/small_chain.c %D%/sweep.c
