libengine_la_SOURCES += %D%/batch_cost.c %D%/batch_cost.h %D%/cost.c %D%/cost.h %D%/device_set.c %D%/device_set.h \
	%D%/history.c %D%/history.h %D%/host_needs.c %D%/host_needs.h %D%/tile_shape.c %D%/tile_shape.h %D%/tuning.c \
	%D%/tuning.h %D%/user_task_cost.c %D%/user_task_cost.h
