libengine_la_SOURCES += %D%/after.c %D%/backlog.c %D%/backlog.h %D%/errors.c %D%/errors.h %D%/intake.c \
	%D%/operation.c %D%/operation.h %D%/plan.h %D%/request.h %D%/stages.h %D%/submitted.c %D%/submitted.h %D%/verbose.c \
	%D%/verbose.h
