# ---- Tests

if HAVE_CHECK
check_PROGRAMS = tests/suite
tests_suite_CPPFLAGS = $(ENGINE_CPPFLAGS) $(CHECK_CFLAGS) $(JANSSON_CFLAGS)
tests_suite_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS) -fcx-limited-range -fopenmp-simd
tests_suite_LDADD = libengine.la $(CHECK_LIBS) $(JANSSON_LIBS)
tests_suite_LDFLAGS = $(ENGINE_LDFLAGS) -Wl,--wrap=device_holding,--wrap=footprints_overlap,--wrap=thread_start \
	-Wl,--wrap=topology_discover

check-local: all $(check_PROGRAMS)
	@srcdir=$(srcdir) CC='$(CC) $(LDFLAGS) -L$(OPENBLAS_LIBDIR)' CXX='$(CXX)' $(srcdir)/tests/run
else
check-local:
	@echo "The tests need Check (the package check): install it and configure again." >&2; exit 1
endif

# Other projects' tests, on the drop-in. They install packages, and take most of an hour.
.PHONY: check-outside
check-outside: all
	@$(srcdir)/tests/outside/run all

# The suite on two OpenCL devices that need no GPU. It installs PoCL, and takes about 15 minutes.
.PHONY: check-accelerators
check-accelerators: all $(check_PROGRAMS)
	@$(srcdir)/tests/gpu/accelerators all

EXTRA_DIST += %D%/abi %D%/fuzz %D%/outside %D%/run %D%/sanitizers

tests_suite_SOURCES = %D%/main.c
include tests/cuda_stand_in/Makefile.inc
include tests/cxx/Makefile.inc
include tests/dropin/Makefile.inc
include tests/gpu/Makefile.inc
include tests/mpi/Makefile.inc
include tests/numerical/Makefile.inc
include tests/process/Makefile.inc
include tests/random/Makefile.inc
include tests/semantics/Makefile.inc
include tests/support/Makefile.inc
include tests/tools/Makefile.inc
include tests/unit/Makefile.inc
