libengine_la_SOURCES += %D%/block.c %D%/block.h %D%/chunks.c %D%/chunks.h %D%/codelet.h %D%/dag.c %D%/dag.h \
	%D%/eviction.c %D%/eviction.h %D%/executor_forked.c %D%/executor_starpu.c %D%/executors.h %D%/fusion.c \
	%D%/fusion.h %D%/messages.c \
	%D%/messages.h %D%/placement.c %D%/residue_room.c %D%/residue_room.h %D%/scratch.c %D%/scratch.h %D%/submit.c %D%/submit.h %D%/task.h %D%/task_dirty.c \
	%D%/task_fallback.c %D%/task_new.c %D%/task_run.c %D%/tile_sharing.c %D%/tile_sharing.h %D%/tiling.c %D%/tiling.h \
	%D%/transfers.c %D%/transfers.h
if WITH_CUDA
libengine_la_SOURCES += %D%/executor_direct.c
endif
