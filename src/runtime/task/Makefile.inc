libengine_la_SOURCES += %D%/block.c %D%/block.h %D%/chunks.c %D%/chunks.h %D%/direct.h %D%/direct_choice.c \
	%D%/eviction.c %D%/eviction.h %D%/forked_workers.c %D%/forked_workers.h %D%/messages.c %D%/messages.h \
	%D%/placement.c %D%/placement.h %D%/scratch.c %D%/scratch.h %D%/submit.c %D%/submit.h %D%/task.c %D%/task.h \
	%D%/task_dirty.c %D%/task_dirty.h %D%/task_fallback.c %D%/task_fallback.h %D%/task_run.c %D%/task_run.h \
	%D%/task_tiles.c %D%/task_tiles.h %D%/tiling.c %D%/tiling.h %D%/transfers.c %D%/transfers.h
if WITH_CUDA
libengine_la_SOURCES += %D%/direct_cuda.c
endif
