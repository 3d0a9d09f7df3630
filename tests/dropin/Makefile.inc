tests_suite_SOURCES += %D%/test_dropin_batches.c %D%/test_dropin_costs.c %D%/test_dropin_numbers.c \
	%D%/test_dropin_exceptions.c %D%/test_dropin_process.c %D%/test_dropin_routes.c %D%/test_dropin_systems.c src/dropin/costs.c
EXTRA_DIST += %D%/guest.c %D%/host.c %D%/integer.h %D%/mock_blas.c %D%/mock_engine.c %D%/program.c %D%/run \
	%D%/tail_call.c
