libengine_la_SOURCES += %D%/callbacks.c %D%/callbacks.h %D%/future.c %D%/future.h %D%/future_all.c \
	%D%/future_promise.c %D%/future_then.c %D%/item_errors.c %D%/item_errors.h %D%/order.c %D%/order.h \
	%D%/task_context.c %D%/task_context.h
