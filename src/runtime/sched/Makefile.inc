libengine_la_SOURCES += %D%/chunk_queue.c %D%/chunk_queue.h %D%/foreign_tasks.c %D%/gpu_polling.c %D%/gpu_polling.h \
	%D%/sched_task.c \
	%D%/sched_task.h %D%/scheduler.c %D%/scheduler.h %D%/shared_queue.c %D%/shared_queue.h \
	%D%/work_group.c %D%/work_group.h
