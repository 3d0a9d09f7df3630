if WITH_OPENCL
libengine_la_SOURCES += %D%/blas.c %D%/program.c %D%/source.c %D%/source.h %D%/table.c %D%/table.h %D%/trial.c
endif
