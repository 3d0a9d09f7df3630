# ---- The stand-in for CUDA

EXTRA_DIST += tests/cuda_stand_in/exports.map tests/cuda_stand_in/list-lacking tests/cuda_stand_in/run

if WITH_CUDA
# Without -rpath, libtool would make only an archive. For the name, see driver.c.
check_LTLIBRARIES = tests/cuda_stand_in/libcuda.la
tests_cuda_stand_in_libcuda_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src $(CUDA_CFLAGS)
tests_cuda_stand_in_libcuda_la_CFLAGS = $(AM_CFLAGS) -fcx-limited-range
tests_cuda_stand_in_libcuda_la_LDFLAGS = -shared -avoid-version -rpath /nowhere -pthread -Wl,-Bsymbolic \
	-Wl,--version-script=$(srcdir)/tests/cuda_stand_in/exports.map -Wl,--defsym=gotoblas_quit=keep_openblas
tests_cuda_stand_in_libcuda_la_LIBADD = tests/cuda_stand_in/lacking.lo \
	$(OPENBLAS_PRIVATE_LIBS) $(FORTRAN_RUNTIME_LIBS) -ldl -lm
tests_cuda_stand_in_libcuda_la_SOURCES = \
	tests/cuda_stand_in/blas.c \
	tests/cuda_stand_in/calls.c \
	tests/cuda_stand_in/capture.c \
	tests/cuda_stand_in/control.h \
	tests/cuda_stand_in/copies.c \
	tests/cuda_stand_in/devices.c \
	tests/cuda_stand_in/driver.c \
	tests/cuda_stand_in/events.c \
	tests/cuda_stand_in/executor.c \
	tests/cuda_stand_in/faults.c \
	tests/cuda_stand_in/handles.c \
	tests/cuda_stand_in/kernels.h \
	tests/cuda_stand_in/kernels_band.c \
	tests/cuda_stand_in/kernels_elementwise.c \
	tests/cuda_stand_in/kernels_elimination.c \
	tests/cuda_stand_in/kernels_factors.c \
	tests/cuda_stand_in/kernels_products.c \
	tests/cuda_stand_in/kernels_swaps.c \
	tests/cuda_stand_in/launches.c \
	tests/cuda_stand_in/libraries.h \
	tests/cuda_stand_in/matrices.h \
	tests/cuda_stand_in/memory.c \
	tests/cuda_stand_in/openblas.c \
	tests/cuda_stand_in/parts.h \
	tests/cuda_stand_in/pools.c \
	tests/cuda_stand_in/ranges.c \
	tests/cuda_stand_in/solver.c \
	tests/cuda_stand_in/sparse.c \
	tests/cuda_stand_in/streams.c

MOSTLYCLEANFILES += tests/cuda_stand_in/lacking.c tests/cuda_stand_in/lacking.lo
tests/cuda_stand_in/lacking.lo: tests/cuda_stand_in/list-lacking tests/cuda_stand_in/$(am__dirstamp)
	$(AM_V_GEN)$(srcdir)/tests/cuda_stand_in/list-lacking $(CUDA_LIBDIR) >tests/cuda_stand_in/lacking.c
	$(AM_V_at)$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(CC) -c -o $@ tests/cuda_stand_in/lacking.c

if HAVE_CHECK
check_PROGRAMS += tests/cuda_stand_in/self_test
endif
tests_cuda_stand_in_self_test_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CFLAGS)
tests_cuda_stand_in_self_test_LDFLAGS = $(CUDA_RPATH)
tests_cuda_stand_in_self_test_LDADD = $(CUDA_LIBS) -ldl
endif
