tests_suite_SOURCES += %D%/test_bad_input.c %D%/test_failures.c %D%/test_futures.c %D%/test_memory.c \
	%D%/test_no_waits.c %D%/test_programs.c %D%/test_promises.c %D%/test_size.c %D%/test_user_task_failures.c \
	%D%/test_user_tasks.c
