libengine_la_SOURCES += %D%/admission.c %D%/admission.h %D%/bottleneck.c %D%/direct_choice.c %D%/dropin_hook.c \
	%D%/dropin_hook.h %D%/engine.c %D%/engine.h %D%/exit.c %D%/future_stream.c %D%/planner.c %D%/planner.h \
	%D%/prefault.c %D%/profile_figures.c %D%/profile_figures.h %D%/profile_report.c %D%/residents.c %D%/residents.h \
	%D%/settings.c %D%/settings.h %D%/starpu_setup.c %D%/watchdog.c
