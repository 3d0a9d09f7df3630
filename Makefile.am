ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra $(WERROR)
# Those who see the engine's insides: the engine and its tests.
ENGINE_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src \
	$(STARPU_CFLAGS) $(FXT_CFLAGS) $(HWLOC_CFLAGS) $(OPENBLAS_CFLAGS) $(CUDA_CFLAGS) $(OPENCL_CFLAGS)

# ---- The library

include_HEADERS = include/yoke.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = yoke.pc

noinst_LTLIBRARIES = libengine.la
libengine_la_CPPFLAGS = $(ENGINE_CPPFLAGS)
libengine_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fopenmp-simd -fno-math-errno
# For whatever links the engine: see openblas_buffers.c and fork.c.
ENGINE_LDFLAGS = -Wl,--wrap=blas_memory_alloc,--wrap=blas_memory_free,-u,__wrap_blas_memory_alloc \
	-Wl,--defsym=gotoblas_quit=openblas_keep_buffers,--wrap=dl_iterate_phdr \
	-R $(STARPU_LIBDIR) $(CUDA_RPATH)
ENGINE_LIBS = $(STARPU_LIBS) $(FXT_LIBS) $(HWLOC_LIBS) $(CUDA_LIBS) $(OPENCL_LIBS) $(ICONV_LIBS) \
	$(OPENBLAS_PRIVATE_LIBS) $(FORTRAN_RUNTIME_LIBS) -lm
libengine_la_LIBADD = openblas_threaded.lo $(ENGINE_LIBS)
libengine_la_SOURCES =

if WITH_CUDA
CUDA_RPATH = -R $(CUDA_LIBDIR)
endif

# The host stubs are compiled so that they need no C++ library.
SUFFIXES = .cu
.cu.lo:
	$(AM_V_GEN)$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(NVCC) \
		$(NVCCFLAGS) $(if $(WERROR),-Werror all-warnings) -I$(srcdir)/include -I$(srcdir)/src \
		--forward-unknown-to-host-compiler -fvisibility=hidden -fno-exceptions -fno-threadsafe-statics \
		-c -o $@ $<
CUDA_OBJECTS = $(patsubst %.cu,%.lo,$(filter %.cu,$(libengine_la_SOURCES)))
$(CUDA_OBJECTS): $(filter %.cuh,$(libengine_la_SOURCES)) src/codelets/cuda/kernels/launches.h \
	src/codelets/common/elements.h src/codelets/common/substitution.h src/runtime/matrix/parameters.h \
	src/runtime/base/types.h include/yoke.h

# The second copy of OpenBLAS: see openblas_copy.h. It is rebuilt whenever the first one's source is.
# It loses its destructor and its fork handler, and gets its buffers from openblas_buffers.c and its
# threads from openblas_threads.c.
.DELETE_ON_ERROR:
THREADED_OBJECT = .libs/openblas_threaded.o
openblas_threaded.lo: src/codelets/cpu/libengine_la-openblas_copy.lo
	$(AM_V_GEN)$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(CC) $(libengine_la_CPPFLAGS) $(CPPFLAGS) \
		$(libengine_la_CFLAGS) $(CFLAGS) -fno-lto -DOPENBLAS_COPY=openblas_threaded \
		-c -o $@ $(srcdir)/src/codelets/cpu/openblas_copy.c
	$(AM_V_at)$(CC) -r -nostdlib -Wl,-d,--force-group-allocation -o $(THREADED_OBJECT).whole \
		-Wl,--wrap=blas_memory_alloc,--wrap=blas_memory_free \
		$(THREADED_OBJECT) $(OPENBLAS_PRIVATE_LIBS)
	$(AM_V_at)$(OBJCOPY) --keep-global-symbol=openblas_threaded --remove-section=.fini_array \
		--redefine-sym pthread_create=openblas_create_thread --redefine-sym pthread_atfork=openblas_ignore_forks \
		$(THREADED_OBJECT).whole $(THREADED_OBJECT)
	$(AM_V_at)rm $(THREADED_OBJECT).whole

# The version script hides OpenBLAS too, so its calls can never reach another BLAS. The library stays
# loaded after dlclose, since its threads do.
lib_LTLIBRARIES = libyoke.la
libyoke_la_SOURCES =
libyoke_la_LIBADD = libengine.la
libyoke_la_LDFLAGS = -version-info 0:0:0 -pthread $(ENGINE_LDFLAGS) \
	-Wl,--version-script=$(srcdir)/src/libyoke.map -Wl,-Bsymbolic -Wl,-z,nodelete -Wl,-z,now
EXTRA_libyoke_la_DEPENDENCIES = src/libyoke.map

if WITH_MPI
MPI_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
include_HEADERS += include/yoke_mpi.h
pkgconfig_DATA += packaging/yoke-mpi.pc
lib_LTLIBRARIES += libyoke_mpi.la
libyoke_mpi_la_CPPFLAGS = $(MPI_CPPFLAGS) -I$(srcdir)/src $(STARPU_CFLAGS) $(CUDA_CFLAGS) $(OPENCL_CFLAGS)
libyoke_mpi_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
libyoke_mpi_la_LIBADD = libyoke.la $(STARPU_MPI_LIBS) $(MPI_LIBS)
libyoke_mpi_la_LDFLAGS = -version-info 0:0:0 -pthread -R $(STARPU_LIBDIR) -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/src/libyoke.map
libyoke_mpi_la_SOURCES =
endif

# ---- Its clients

# The drop-in links nothing of the engine, which it loads when a call needs it.
noinst_LTLIBRARIES += libdropin.la
libdropin_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src $(CUDA_CFLAGS) $(OPENCL_CFLAGS)
# A forwarded call must be a jump, also at -O1, so that the program stays its caller.
libdropin_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fexceptions -foptimize-sibling-calls
libdropin_la_LIBADD = -ldl -lm
libdropin_la_SOURCES = \
	src/runtime/base/parse.c src/runtime/base/relocations.c src/runtime/base/tune_file.c \
	src/runtime/model/estimate.c src/runtime/model/history.c \
	src/runtime/machine/device_pointer.c src/runtime/machine/gpu_presence.c src/runtime/trace/forwarded_calls.c

# Like libyoke it is bound at once, since a fork during a lazy binding can hang the child's loader.
DROPIN_LDFLAGS = -version-info 0:0:0 -pthread -Wl,-Bsymbolic -Wl,-z,nodelete -Wl,-z,now \
	-Wl,--version-script=$(srcdir)/src/dropin/libyoke_blas.map
lib_LTLIBRARIES += libyoke_blas.la libyoke_blas64.la
libyoke_blas_la_SOURCES = src/dropin/width.c
libyoke_blas_la_CFLAGS = $(libdropin_la_CFLAGS) $(libdropin_la_CPPFLAGS)
libyoke_blas_la_LIBADD = libdropin.la
libyoke_blas_la_LDFLAGS = $(DROPIN_LDFLAGS)
libyoke_blas64_la_SOURCES = src/dropin/width.c
libyoke_blas64_la_CFLAGS = $(libdropin_la_CFLAGS) $(libdropin_la_CPPFLAGS) -DYOKE_BLAS64
libyoke_blas64_la_LIBADD = libdropin.la
libyoke_blas64_la_LDFLAGS = $(DROPIN_LDFLAGS)

# It links neither MPI nor the engine, so that any program can have it preloaded.
if WITH_MPI
lib_LTLIBRARIES += libyoke_scalapack.la
libyoke_scalapack_la_CPPFLAGS = $(libdropin_la_CPPFLAGS)
libyoke_scalapack_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
libyoke_scalapack_la_LIBADD = -ldl -lm
libyoke_scalapack_la_LDFLAGS = -version-info 0:0:0 -pthread -Wl,-z,nodelete -Wl,-z,now
libyoke_scalapack_la_SOURCES = \
	src/dropin/binding/libraries.c src/dropin/drivers.c src/dropin/read_settings.c src/dropin/room.c \
	src/runtime/base/parse.c src/runtime/base/relocations.c src/runtime/machine/gpu_presence.c src/runtime/trace/forwarded_calls.c
endif

bin_PROGRAMS = yoke
yoke_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src $(JANSSON_CFLAGS) \
	-DSTARPU_BINDIR='"$(STARPU_BINDIR)"' -DSTARPU_LIBDIR='"$(STARPU_LIBDIR)"'
yoke_LDADD = libyoke.la $(JANSSON_LIBS) -ldl -lm
yoke_SOURCES = src/runtime/base/parse.c

# yoke bench and yoke tune, which need OpenMP: see main.c.
bin_PROGRAMS += yoke-measure
yoke_measure_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src $(JANSSON_CFLAGS) $(CUDA_CFLAGS) $(OPENCL_CFLAGS)
yoke_measure_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS) -fcx-limited-range -fno-math-errno
yoke_measure_LDFLAGS = $(CUDA_RPATH)
yoke_measure_LDADD = libyoke.la $(JANSSON_LIBS) $(CUDA_LIBS) $(OPENCL_LIBS) -ldl -lm
yoke_measure_SOURCES = src/runtime/base/parse.c src/runtime/base/relocations.c src/runtime/base/tune_file.c

if WITH_MPI
bin_PROGRAMS += yoke-ranks
yoke_ranks_CPPFLAGS = $(MPI_CPPFLAGS) -I$(srcdir)/src
yoke_ranks_LDADD = libyoke_mpi.la libyoke.la $(MPI_LIBS) -ldl -lm
yoke_ranks_SOURCES = src/cli/command.c src/cli/preload.c src/runtime/base/parse.c
endif

EXTRA_DIST = CHANGELOG.md CONTRIBUTING.md LICENSE docs quickstart scripts \
	src/layers.txt src/libyoke.map src/dropin/libyoke_blas.map
CLEANFILES =

# Each folder lists its own files.
include src/algorithms/Makefile.inc
include src/algorithms/spectra/Makefile.inc
include src/api/Makefile.inc
include src/cli/Makefile.inc
include src/cli/bench/Makefile.inc
include src/cli/bench/ranks/Makefile.inc
include src/cli/bench/runners/Makefile.inc
include src/cli/bench/verify/Makefile.inc
include src/cli/trace/Makefile.inc
include src/cli/tune/Makefile.inc
include src/codelets/Makefile.inc
include src/codelets/batch/Makefile.inc
include src/codelets/common/Makefile.inc
include src/codelets/cpu/Makefile.inc
include src/codelets/cuda/Makefile.inc
include src/codelets/cuda/kernels/Makefile.inc
include src/codelets/host/Makefile.inc
include src/codelets/opencl/Makefile.inc
include src/codelets/spectral/Makefile.inc
include src/codelets/spectral/simd/Makefile.inc
include src/codelets/tile/Makefile.inc
include src/distributed/Makefile.inc
include src/dropin/Makefile.inc
include src/dropin/binding/Makefile.inc
include src/dropin/routines/Makefile.inc
include src/routines/Makefile.inc
include src/runtime/base/Makefile.inc
include src/runtime/cost/Makefile.inc
include src/runtime/device/Makefile.inc
include src/runtime/device/cuda/Makefile.inc
include src/runtime/device/locks/Makefile.inc
include src/runtime/device/opencl/Makefile.inc
include src/runtime/engine/Makefile.inc
include src/runtime/future/Makefile.inc
include src/runtime/machine/Makefile.inc
include src/runtime/matrix/Makefile.inc
include src/runtime/model/Makefile.inc
include src/runtime/mpi/Makefile.inc
include src/runtime/operation/Makefile.inc
include src/runtime/sched/Makefile.inc
include src/runtime/task/Makefile.inc
include src/runtime/trace/Makefile.inc
include src/scalapack/Makefile.inc

noinst_PROGRAMS = examples/cg examples/first examples/gaussian_process examples/saturate examples/solve
examples_cg_LDADD = libyoke.la -lm
examples_first_LDADD = libyoke.la
examples_gaussian_process_SOURCES = examples/gaussian_process.c examples/gaussian_process.h
examples_gaussian_process_CPPFLAGS = $(AM_CPPFLAGS)
examples_gaussian_process_LDADD = libyoke.la -lm
if WITH_CUDA
examples_gaussian_process_CPPFLAGS += -DWITH_CUDA
examples_gaussian_process_LDFLAGS = $(CUDA_RPATH)
examples_gaussian_process_LDADD += examples/gaussian_process_gpu.lo -L$(CUDA_LIBDIR) -lcudart
examples/gaussian_process_gpu.lo: examples/gaussian_process.h include/yoke.h examples/$(am__dirstamp)
CLEANFILES += examples/gaussian_process_gpu.lo
endif
examples_saturate_LDADD = libyoke.la
examples_solve_LDADD = libyoke.la -lm

MOSTLYCLEANFILES =
include tests/Makefile.inc
include examples/Makefile.inc
include fortran/Makefile.inc
include packaging/Makefile.inc
