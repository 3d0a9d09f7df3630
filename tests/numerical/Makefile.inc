tests_suite_SOURCES += %D%/test_any_rank.c %D%/test_batch_failures.c %D%/test_batches.c %D%/test_cholesky.c \
	%D%/test_condition.c %D%/test_elementwise.c %D%/test_extreme_pivots.c %D%/test_generalized.c %D%/test_indefinite.c \
	%D%/test_inverse.c %D%/test_level3.c %D%/test_light_products.c %D%/test_lu.c %D%/test_mixed.c \
	%D%/test_nonsymmetric.c %D%/test_numbers.c %D%/test_qr.c %D%/test_reductions.c %D%/test_residues.c \
	%D%/test_spectra.c \
	%D%/test_steps.c %D%/test_subsets.c %D%/test_triangles.c %D%/test_two_stage.c %D%/test_unreferenced.c
