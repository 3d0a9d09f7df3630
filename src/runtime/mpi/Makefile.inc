if WITH_MPI
libyoke_mpi_la_SOURCES += %D%/funnel.c %D%/funnel.h %D%/polling.c %D%/transport.c %D%/transport.h
endif
