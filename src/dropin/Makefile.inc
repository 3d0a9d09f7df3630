libdropin_la_SOURCES += %D%/batch.c %D%/batch.h %D%/call.c %D%/call.h %D%/circumstances.c %D%/circumstances.h \
	%D%/costs.c %D%/costs.h %D%/dispatch.c %D%/dispatch.h %D%/drivers.c %D%/ending.c %D%/ending.h %D%/exit_report.c \
	%D%/forward.c %D%/forward.h %D%/groups.c %D%/groups.h %D%/hand_over.c %D%/hand_over.h %D%/latest_tuning.c \
	%D%/loader.c %D%/loader.h %D%/minimums.c %D%/minimums.h %D%/overflow.c %D%/overflow.h %D%/read_settings.c %D%/replies.c \
	%D%/replies.h %D%/room.c %D%/room.h %D%/routines.h %D%/scalars.h %D%/symbols.c %D%/waiting.c %D%/waiting.h
