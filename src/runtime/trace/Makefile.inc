libengine_la_SOURCES += %D%/counters.c %D%/counters.h %D%/event.c %D%/event.h %D%/forwarded_calls.c \
	%D%/forwarded_calls.h %D%/fxt_trace.c %D%/fxt_trace.h %D%/overlap.c %D%/overlap.h %D%/profile.c %D%/profile.h \
	%D%/regions.c %D%/regions.h %D%/stretches.c %D%/stretches.h \
	%D%/trace.c %D%/trace.h %D%/trace_file.c %D%/trace_file.h %D%/trace_folder.c %D%/trace_folder.h %D%/trace_run.c
