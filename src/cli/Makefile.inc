yoke_SOURCES += %D%/main.c %D%/command.c %D%/command.h %D%/preload.c %D%/preload.h
yoke_measure_SOURCES += %D%/measure.c %D%/command.c %D%/command.h %D%/preload.c %D%/preload.h
