yoke_SOURCES += %D%/draw.c %D%/picture.c %D%/svg.c %D%/svg.h %D%/timeline.c %D%/timeline.h %D%/trace.c \
	%D%/trace_files.c
