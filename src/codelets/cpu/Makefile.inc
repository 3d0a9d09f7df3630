libengine_la_SOURCES += %D%/batch_gemm.c %D%/combine.c %D%/elementwise.c %D%/elimination.c \
	%D%/fortran.h %D%/gemm_tiles.c \
	%D%/gemm_tiles.h %D%/gemv.c %D%/lapack.c %D%/lapack.h %D%/memory_bound.h %D%/openblas_copy.c %D%/openblas_copy.h \
	%D%/openblas_threads.c %D%/small_factors.c %D%/sparse.c %D%/swaps.c %D%/table.c %D%/tiny_gemm.c
