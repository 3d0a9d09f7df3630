tests_suite_SOURCES += %D%/test_cost.c %D%/test_device.c %D%/test_engine.c %D%/test_machine.c %D%/test_matrix.c
