# ---- The example over MPI. Its Fortran twin is built in fortran/Makefile.inc.

if WITH_MPI
noinst_PROGRAMS += examples/cluster
examples_cluster_CPPFLAGS = $(MPI_CPPFLAGS)
examples_cluster_LDADD = libyoke_mpi.la libyoke.la $(MPI_LIBS) -lm
endif
