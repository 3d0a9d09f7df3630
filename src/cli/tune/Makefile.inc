yoke_measure_SOURCES += %D%/tune.c %D%/tune_trials.c %D%/tune_trials.h
