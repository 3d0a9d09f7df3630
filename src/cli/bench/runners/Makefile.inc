yoke_measure_SOURCES += %D%/blas.c %D%/clblast.c %D%/fortran_call.c %D%/fortran_call.h %D%/settings.c %D%/yoke.c
EXTRA_DIST += %D%/cuda_delay.cu %D%/cuda_quotient.cu
if WITH_CUDA
yoke_measure_SOURCES += %D%/cuda.c %D%/cuda_delay.h %D%/cuda_iterations.c %D%/cuda_kept.c %D%/cuda_quotient.h \
	%D%/cuda_slowed.c %D%/cuda_typed.h
yoke_measure_LDADD += %D%/cuda_delay.lo %D%/cuda_quotient.lo
%D%/cuda_delay.lo: %D%/cuda_delay.h %D%/$(am__dirstamp)
%D%/cuda_quotient.lo: %D%/cuda_quotient.h %D%/$(am__dirstamp)
CLEANFILES += %D%/cuda_delay.lo %D%/cuda_quotient.lo
endif
