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
FORTRAN_MODULES := $(shell cd $(srcdir) && sed -n 's|^module \(.*\)|fortran/\1.mod|p' $(dist_fortransource_DATA))
$(FORTRAN_MODULES): $(libyoke_fortran_la_OBJECTS) ;
MOSTLYCLEANFILES = fortran/*.mod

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
