libengine_la_SOURCES += %D%/chunk_queue.c %D%/chunk_queue.h %D%/foreign_tasks.c %D%/sched_task.c \
	%D%/sched_task.h %D%/scheduler.c %D%/scheduler.h %D%/work_group.c %D%/work_group.h
