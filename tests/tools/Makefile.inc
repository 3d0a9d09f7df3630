tests_suite_SOURCES += %D%/test_labels.c %D%/test_profile.c %D%/test_routes.c %D%/test_tuning.c
EXTRA_DIST += %D%/clients %D%/manual_page %D%/run %D%/traced.c
