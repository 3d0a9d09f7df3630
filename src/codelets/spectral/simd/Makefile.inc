libengine_la_SOURCES += %D%/avx2.c %D%/avx512.c %D%/chase.inc %D%/kernels.inc %D%/portable.c %D%/secular.inc \
	%D%/simd.c %D%/simd.h %D%/strips.inc
