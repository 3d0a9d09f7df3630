yoke_measure_SOURCES += %D%/blas.c %D%/clblast.c %D%/fortran_call.c %D%/fortran_call.h %D%/settings.c %D%/yoke.c
if WITH_CUDA
yoke_measure_SOURCES += %D%/cuda.c %D%/cuda_kept.c %D%/cuda_typed.h
endif
