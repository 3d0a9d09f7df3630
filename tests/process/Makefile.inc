tests_suite_SOURCES += %D%/test_cores.c %D%/test_endings.c %D%/test_forks.c %D%/test_hosts.c %D%/test_limits.c \
	%D%/test_local_ranks.c %D%/test_process.c %D%/test_settings.c
EXTRA_DIST += %D%/loading_driver.c
