tests_suite_SOURCES += %D%/batches.c %D%/batches.h %D%/children.c %D%/children.h %D%/cost_support.c \
	%D%/cost_support.h %D%/device_support.c %D%/device_support.h %D%/dropin_support.c %D%/dropin_support.h %D%/plain.c \
	%D%/plain.h %D%/residuals.c %D%/residuals.h %D%/sample_call.c %D%/sample_call.h %D%/solves.c %D%/solves.h \
	%D%/spectra.c %D%/spectra.h %D%/support.c %D%/support.h %D%/user_task_support.c %D%/user_task_support.h
EXTRA_DIST += %D%/expect.sh
