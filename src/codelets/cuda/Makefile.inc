if WITH_CUDA
libengine_la_SOURCES += %D%/band.c %D%/batches.c %D%/blas.c %D%/blas.h %D%/panels.c %D%/products.c %D%/solver.c \
	%D%/spectra.c %D%/table.c %D%/table.h %D%/trsm.c
endif
