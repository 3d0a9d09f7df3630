# ---- The tests over MPI

EXTRA_DIST += tests/mpi/run tests/mpi/launch.sh tests/mpi/scalapack tests/mpi/scalapack_host.c \
	tests/mpi/scalapack_program.c

# Every grid, against ScaLAPACK. It takes about two minutes.
.PHONY: check-ranks
check-ranks: all $(check_PROGRAMS)
	@$(srcdir)/tests/mpi/run quick && $(srcdir)/tests/mpi/run rest

if WITH_MPI
if HAVE_CHECK
check_PROGRAMS += tests/mpi/suite tests/mpi/lifetime
tests_mpi_suite_CPPFLAGS = $(MPI_CPPFLAGS) -I$(srcdir)/src
tests_mpi_suite_LDADD = libyoke_mpi.la libyoke.la $(MPI_LIBS) -ldl -lm
tests_mpi_suite_SOURCES = \
	src/cli/bench/ranks/scalapack.c \
	tests/mpi/cases.c \
	tests/mpi/cases.h \
	tests/mpi/failures.c \
	tests/mpi/main.c \
	tests/mpi/numbers.c \
	tests/mpi/serial.c \
	tests/mpi/support.c \
	tests/mpi/support.h
tests_mpi_lifetime_CPPFLAGS = $(MPI_CPPFLAGS) -I$(srcdir)/src
tests_mpi_lifetime_LDADD = libyoke_mpi.la libyoke.la $(MPI_LIBS)
endif
endif
