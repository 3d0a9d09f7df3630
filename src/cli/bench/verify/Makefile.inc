yoke_measure_SOURCES += %D%/probe.c %D%/probe.h %D%/verify.c %D%/verify_estimates.c %D%/verify_factors.c
