libengine_la_SOURCES += %D%/band.h %D%/band_panels.c %D%/band_panels.h %D%/chase.c %D%/library.c %D%/library.h \
	%D%/merges.c %D%/secular_product.c %D%/secular_product.h %D%/sweeps.c \
	%D%/tridiagonal.h %D%/vectors.c
