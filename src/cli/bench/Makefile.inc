yoke_measure_SOURCES += %D%/batch.c %D%/bench.c %D%/bench.h %D%/entries.c %D%/entries.h %D%/job.c %D%/job.h \
	%D%/job_list.c %D%/kept.c %D%/kept.h %D%/options.c %D%/report.c %D%/small_chain.c %D%/sweep.c
