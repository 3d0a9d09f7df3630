if WITH_MPI
yoke_ranks_SOURCES += %D%/calls.c %D%/calls.h %D%/main.c %D%/options.c %D%/options.h %D%/problem.c %D%/problem.h %D%/scalapack.c \
	%D%/scalapack.h
endif
