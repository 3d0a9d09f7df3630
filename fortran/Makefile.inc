# ---- The Fortran module, its example and its tests

# The source is installed even without a compiler: a compiled module suits only the one that made it.
fortransourcedir = $(datadir)/yoke/fortran
dist_fortransource_DATA = \
	fortran/arrays.inc \
	fortran/blas.inc \
	fortran/callbacks.inc \
	fortran/constants.inc \
	fortran/conversions.inc \
	fortran/copies.inc \
	fortran/futures.inc \
	fortran/handles.inc \
	fortran/lapack.inc \
	fortran/matrices.inc \
	fortran/memory.inc \
	fortran/parts.inc \
	fortran/sections.inc \
	fortran/settings.inc \
	fortran/streams.inc fortran/tasks.inc \
	fortran/typed.inc \
	fortran/typed_csr.inc \
	fortran/yoke.f90
EXTRA_DIST += tests/fortran/every_type.inc tests/fortran/run

if WITH_FORTRAN
AM_FCFLAGS = $(FORTRAN_FLAGS) $(FC_MODOUT)fortran $(FC_MODINC)fortran
pkgconfig_DATA += fortran/yoke-fortran.pc

lib_LTLIBRARIES += libyoke_fortran.la
libyoke_fortran_la_SOURCES = fortran/yoke.f90
libyoke_fortran_la_LIBADD = libyoke.la
# The engine's threads call into it, so it stays loaded as long as they do.
libyoke_fortran_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,nodelete
$(libyoke_fortran_la_OBJECTS): $(dist_fortransource_DATA)

# Some compilers read the modules that yoke.mod uses, so all are installed. They are by-products of
# the one object, and keep their dates if unchanged: whatever uses them depends on the object.
fortranmoduledir = $(libdir)/yoke/fortran
nodist_fortranmodule_DATA = $(FORTRAN_MODULES)
modules_in = $(shell cd $(srcdir) && sed -n 's|^module \(.*\)|fortran/\1.mod|p' $(1))
FORTRAN_MODULES := $(call modules_in,$(dist_fortransource_DATA))
$(FORTRAN_MODULES): $(libyoke_fortran_la_OBJECTS) ;
MOSTLYCLEANFILES += fortran/*.mod

noinst_PROGRAMS += examples/monte_carlo
examples_monte_carlo_SOURCES = examples/monte_carlo.f90
examples_monte_carlo_LDADD = libyoke_fortran.la libyoke.la
$(examples_monte_carlo_OBJECTS): $(libyoke_fortran_la_OBJECTS)

if HAVE_CHECK
check_PROGRAMS += tests/fortran/suite
tests_fortran_suite_SOURCES = \
	tests/fortran/main.f90 \
	tests/fortran/support.f90 \
	tests/fortran/test_arrays.f90 \
	tests/fortran/test_futures.f90 \
	tests/fortran/test_operations.f90 \
	tests/fortran/test_settings.f90 \
	tests/fortran/test_tasks.f90
tests_fortran_suite_LDADD = libyoke_fortran.la libyoke.la
FORTRAN_TESTS = $(filter tests/fortran/test_%,$(tests_fortran_suite_OBJECTS))
$(filter %/support.$(OBJEXT),$(tests_fortran_suite_OBJECTS)): $(libyoke_fortran_la_OBJECTS)
$(FORTRAN_TESTS): tests/fortran/support.$(OBJEXT) tests/fortran/every_type.inc
$(filter %/main.$(OBJEXT),$(tests_fortran_suite_OBJECTS)): $(FORTRAN_TESTS)
endif
endif

# ---- The module yoke_mpi, in a library of its own so that libyoke_fortran links no MPI

EXTRA_DIST += tests/mpi/fortran tests/mpi/fortran_type.inc

if WITH_MPI
mpifortransourcedir = $(fortransourcedir)
dist_mpifortransource_DATA = \
	fortran/grids.inc \
	fortran/shares.inc \
	fortran/typed_shares.inc \
	fortran/yoke_mpi.f90

if WITH_FORTRAN
pkgconfig_DATA += fortran/yoke-mpi-fortran.pc

lib_LTLIBRARIES += libyoke_mpi_fortran.la
libyoke_mpi_fortran_la_SOURCES = fortran/yoke_mpi.f90
libyoke_mpi_fortran_la_LIBADD = libyoke_fortran.la libyoke_mpi.la
libyoke_mpi_fortran_la_LDFLAGS = -version-info 0:0:0
$(libyoke_mpi_fortran_la_OBJECTS): $(dist_mpifortransource_DATA) $(libyoke_fortran_la_OBJECTS)

nodist_fortranmodule_DATA += $(MPI_FORTRAN_MODULES)
MPI_FORTRAN_MODULES := $(call modules_in,$(dist_mpifortransource_DATA))
$(MPI_FORTRAN_MODULES): $(libyoke_mpi_fortran_la_OBJECTS) ;

if HAVE_MPI_F08
MPI_FORTRAN_LDADD = libyoke_mpi_fortran.la libyoke_fortran.la libyoke_mpi.la libyoke.la $(MPI_FCLIBS)

noinst_PROGRAMS += examples/cluster_fortran
examples_cluster_fortran_SOURCES = examples/cluster_fortran.f90
examples_cluster_fortran_FCFLAGS = $(AM_FCFLAGS) $(MPI_FCFLAGS)
examples_cluster_fortran_LDADD = $(MPI_FORTRAN_LDADD)
$(examples_cluster_fortran_OBJECTS): $(libyoke_mpi_fortran_la_OBJECTS)

if HAVE_CHECK
check_PROGRAMS += tests/mpi/fortran_suite
tests_mpi_fortran_suite_SOURCES = tests/mpi/fortran_suite.f90
tests_mpi_fortran_suite_FCFLAGS = $(AM_FCFLAGS) $(MPI_FCFLAGS)
tests_mpi_fortran_suite_LDADD = tests/fortran/support.$(OBJEXT) $(MPI_FORTRAN_LDADD)
$(tests_mpi_fortran_suite_OBJECTS): $(libyoke_mpi_fortran_la_OBJECTS) tests/fortran/support.$(OBJEXT) \
	tests/mpi/fortran_type.inc
endif
endif
endif
endif
