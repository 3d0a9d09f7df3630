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
ENGINE_LIBS = $(STARPU_LIBS) $(FXT_LIBS) $(HWLOC_LIBS) $(CUDA_LIBS) $(OPENCL_LIBS) \
	$(OPENBLAS_PRIVATE_LIBS) $(FORTRAN_RUNTIME_LIBS) -lm
libengine_la_LIBADD = openblas_for_teams.lo $(ENGINE_LIBS)
libengine_la_SOURCES = \
	src/algorithms/algorithms.h \
	src/algorithms/batch.c \
	src/algorithms/checks.c \
	src/algorithms/cholesky.c \
	src/algorithms/elementwise.c \
	src/algorithms/inverse.c \
	src/algorithms/light_products.c \
	src/algorithms/lu.c \
	src/algorithms/norm.c \
	src/algorithms/own.c \
	src/algorithms/parts.h \
	src/algorithms/prefetch.c \
	src/algorithms/products.c \
	src/algorithms/qr.c \
	src/algorithms/refinement.c \
	src/algorithms/reflectors.c \
	src/algorithms/reflectors.h \
	src/algorithms/scaling.c \
	src/algorithms/slabs.c \
	src/algorithms/spectra.c \
	src/algorithms/tall_qr.c \
	src/algorithms/triangular.c \
	src/api/about.c \
	src/api/after.c \
	src/api/call.c \
	src/api/call.h \
	src/api/checks.c \
	src/api/cholesky.c \
	src/api/constructors.c \
	src/api/distributed.c \
	src/api/distributed.h \
	src/api/elementwise.c \
	src/api/labels.c \
	src/api/labels.h \
	src/api/level3.c \
	src/api/lu.c \
	src/api/matrices.c \
	src/api/matrices.h \
	src/api/memory.c \
	src/api/own_tasks.c \
	src/api/prefetch.c \
	src/api/qr.c \
	src/api/routes.c \
	src/api/routes.h \
	src/api/routes_report.c \
	src/api/shapes.c \
	src/api/spectra.c \
	src/api/task_names.c \
	src/api/task_names.h \
	src/api/task_parts.c \
	src/codelets/back_ends.c \
	src/codelets/chunk.c \
	src/codelets/chunk.h \
	src/codelets/cpu_batch_gemm.c \
	src/codelets/cpu_elements.h \
	src/codelets/cpu_elementwise.c \
	src/codelets/cpu_gemm_tiles.c \
	src/codelets/cpu_gemm_tiles.h \
	src/codelets/cpu_gemv.c \
	src/codelets/cpu_kernels.c \
	src/codelets/cpu_lapack.c \
	src/codelets/cpu_lapack.h \
	src/codelets/cpu_products.h \
	src/codelets/cpu_small_factors.c \
	src/codelets/cpu_sparse.c \
	src/codelets/cpu_swaps.c \
	src/codelets/cpu_tiny_gemm.c \
	src/codelets/elements.c \
	src/codelets/elements.h \
	src/codelets/fortran.h \
	src/codelets/item_findings.c \
	src/codelets/item_findings.h \
	src/codelets/kernels.h \
	src/codelets/lockstep.c \
	src/codelets/lockstep.h \
	src/codelets/lockstep_cores.c \
	src/codelets/lockstep_gpu.c \
	src/codelets/lockstep_sides.h \
	src/codelets/openblas_copy.c \
	src/codelets/openblas_copy.h \
	src/codelets/own.c \
	src/codelets/own.h \
	src/codelets/own_parts.c \
	src/codelets/own_parts.h \
	src/codelets/panels.c \
	src/codelets/panels.h \
	src/codelets/sequence.c \
	src/codelets/sequence.h \
	src/codelets/sparse.c \
	src/codelets/sparse.h \
	src/codelets/spectral.c \
	src/codelets/spectral.h \
	src/codelets/substitution.c \
	src/codelets/substitution.h \
	src/codelets/through_gemm.c \
	src/codelets/through_gemm.h \
	src/codelets/tile_blas.c \
	src/codelets/tile_blas.h \
	src/codelets/touch.c \
	src/codelets/touch.h \
	src/distributed/agreement.c \
	src/distributed/agreement.h \
	src/distributed/collective.c \
	src/distributed/collective.h \
	src/distributed/regroup.c \
	src/distributed/regroup.h \
	src/distributed/spread.c \
	src/distributed/spread.h \
	src/distributed/swaps.c \
	src/distributed/swaps.h \
	src/runtime/backlog.c \
	src/runtime/backlog.h \
	src/runtime/base.h \
	src/runtime/batch_cost.c \
	src/runtime/batch_cost.h \
	src/runtime/binding.c \
	src/runtime/binding.h \
	src/runtime/block.c \
	src/runtime/block.h \
	src/runtime/bottleneck.c \
	src/runtime/callbacks.c \
	src/runtime/callbacks.h \
	src/runtime/cgroup.c \
	src/runtime/cgroup.h \
	src/runtime/chunks.c \
	src/runtime/chunks.h \
	src/runtime/communicator.h \
	src/runtime/core_limit.c \
	src/runtime/core_limit.h \
	src/runtime/cost.c \
	src/runtime/cost.h \
	src/runtime/counters.c \
	src/runtime/counters.h \
	src/runtime/coverage.c \
	src/runtime/coverage.h \
	src/runtime/cuda_api.h \
	src/runtime/dealt_tiles.c \
	src/runtime/dealt_tiles.h \
	src/runtime/device_pointer.c \
	src/runtime/device_pointer.h \
	src/runtime/dirty.c \
	src/runtime/dirty.h \
	src/runtime/distribution.h \
	src/runtime/dropin_hook.c \
	src/runtime/dropin_hook.h \
	src/runtime/engine.c \
	src/runtime/engine.h \
	src/runtime/environment.c \
	src/runtime/environment.h \
	src/runtime/event.c \
	src/runtime/event.h \
	src/runtime/exit.c \
	src/runtime/exit.h \
	src/runtime/exit_hook.h \
	src/runtime/experience.c \
	src/runtime/experience.h \
	src/runtime/express.h \
	src/runtime/express_choice.c \
	src/runtime/failure.c \
	src/runtime/failure.h \
	src/runtime/fleet.c \
	src/runtime/fleet.h \
	src/runtime/footprint.c \
	src/runtime/footprint.h \
	src/runtime/fork.c \
	src/runtime/fork.h \
	src/runtime/forked_workers.c \
	src/runtime/forked_workers.h \
	src/runtime/fresh_pages.c \
	src/runtime/fresh_pages.h \
	src/runtime/future.c \
	src/runtime/future.h \
	src/runtime/future_all.c \
	src/runtime/future_promise.c \
	src/runtime/future_stream.c \
	src/runtime/future_then.c \
	src/runtime/fxt_trace.c \
	src/runtime/fxt_trace.h \
	src/runtime/gpu.h \
	src/runtime/gpu_choice.c \
	src/runtime/gpu_choice.h \
	src/runtime/gpu_memory.c \
	src/runtime/gpu_memory.h \
	src/runtime/gpu_presence.c \
	src/runtime/gpu_presence.h \
	src/runtime/gpus.c \
	src/runtime/gpus.h \
	src/runtime/grid.c \
	src/runtime/grid.h \
	src/runtime/guests.c \
	src/runtime/guests.h \
	src/runtime/hold.c \
	src/runtime/hold.h \
	src/runtime/host_copy.c \
	src/runtime/host_copy.h \
	src/runtime/host_needs.c \
	src/runtime/host_needs.h \
	src/runtime/huge_pages.c \
	src/runtime/huge_pages.h \
	src/runtime/intake.c \
	src/runtime/interpose.c \
	src/runtime/interpose.h \
	src/runtime/item_marks.c \
	src/runtime/item_marks.h \
	src/runtime/items.c \
	src/runtime/items.h \
	src/runtime/label.c \
	src/runtime/label.h \
	src/runtime/marks.c \
	src/runtime/marks.h \
	src/runtime/messages.c \
	src/runtime/messages.h \
	src/runtime/neighbours.c \
	src/runtime/neighbours.h \
	src/runtime/openblas_buffers.c \
	src/runtime/openblas_buffers.h \
	src/runtime/operation.c \
	src/runtime/operation.h \
	src/runtime/order.c \
	src/runtime/order.h \
	src/runtime/own_cost.c \
	src/runtime/own_cost.h \
	src/runtime/own_work.c \
	src/runtime/own_work.h \
	src/runtime/parameters.h \
	src/runtime/parse.c \
	src/runtime/parse.h \
	src/runtime/placement.c \
	src/runtime/placement.h \
	src/runtime/plan.c \
	src/runtime/plan.h \
	src/runtime/profile.c \
	src/runtime/profile.h \
	src/runtime/profile_figures.c \
	src/runtime/profile_figures.h \
	src/runtime/profile_report.c \
	src/runtime/region.c \
	src/runtime/region.h \
	src/runtime/request.h \
	src/runtime/relocations.c \
	src/runtime/relocations.h \
	src/runtime/reserve.c \
	src/runtime/reserve.h \
	src/runtime/residents.c \
	src/runtime/residents.h \
	src/runtime/scheduler.c \
	src/runtime/scheduler.h \
	src/runtime/scratch.c \
	src/runtime/scratch.h \
	src/runtime/settings.c \
	src/runtime/settings.h \
	src/runtime/sharing.c \
	src/runtime/sharing.h \
	src/runtime/shelves.c \
	src/runtime/shelves.h \
	src/runtime/stages.h \
	src/runtime/staging.c \
	src/runtime/staging.h \
	src/runtime/starpu_setup.c \
	src/runtime/starpu_setup.h \
	src/runtime/storage.c \
	src/runtime/storage.h \
	src/runtime/submitter.c \
	src/runtime/submitter.h \
	src/runtime/tally.c \
	src/runtime/tally.h \
	src/runtime/task.c \
	src/runtime/task.h \
	src/runtime/task_dirty.c \
	src/runtime/task_dirty.h \
	src/runtime/task_fallback.c \
	src/runtime/task_fallback.h \
	src/runtime/task_run.c \
	src/runtime/task_run.h \
	src/runtime/task_tiles.c \
	src/runtime/task_tiles.h \
	src/runtime/team.c \
	src/runtime/team.h \
	src/runtime/threads.c \
	src/runtime/threads.h \
	src/runtime/ticket.c \
	src/runtime/ticket.h \
	src/runtime/tile_copies.c \
	src/runtime/tile_copies.h \
	src/runtime/tile_data.c \
	src/runtime/tile_data.h \
	src/runtime/tile_shape.c \
	src/runtime/tile_shape.h \
	src/runtime/tiling.c \
	src/runtime/tiling.h \
	src/runtime/topology.c \
	src/runtime/topology.h \
	src/runtime/trace.c \
	src/runtime/trace.h \
	src/runtime/trace_file.c \
	src/runtime/trace_file.h \
	src/runtime/trace_folder.c \
	src/runtime/trace_folder.h \
	src/runtime/trace_run.c \
	src/runtime/trace_run.h \
	src/runtime/transfer.c \
	src/runtime/transfer.h \
	src/runtime/transfers.c \
	src/runtime/transfers.h \
	src/runtime/tune_file.c \
	src/runtime/tune_file.h \
	src/runtime/tuning.c \
	src/runtime/tuning.h \
	src/runtime/turns.c \
	src/runtime/turns.h \
	src/runtime/types.h \
	src/runtime/verbose.c \
	src/runtime/verbose.h \
	src/runtime/view.h \
	src/runtime/watchdog.c \
	src/runtime/watchdog.h \
	src/runtime/wraps.c \
	src/runtime/wraps.h

if WITH_CUDA
libengine_la_SOURCES += \
	src/codelets/cuda_batches.c \
	src/codelets/cuda_blas.c \
	src/codelets/cuda_blas.h \
	src/codelets/cuda_common.cuh \
	src/codelets/cuda_elementwise.cu \
	src/codelets/cuda_gemv.cu \
	src/codelets/cuda_kernels.c \
	src/codelets/cuda_kernels.h \
	src/codelets/cuda_launches.h \
	src/codelets/cuda_lu_strip.cu \
	src/codelets/cuda_numbers.cuh \
	src/codelets/cuda_panels.c \
	src/codelets/cuda_products.c \
	src/codelets/cuda_qr_strip.cu \
	src/codelets/cuda_small_panels.cu \
	src/codelets/cuda_solver.c \
	src/codelets/cuda_sort.cu \
	src/codelets/cuda_spectra.c \
	src/codelets/cuda_strip.cuh \
	src/codelets/cuda_substitution.cu \
	src/codelets/cuda_substitution.cuh \
	src/codelets/cuda_swaps.cu \
	src/codelets/cuda_trsm.c \
	src/codelets/cuda_trsv.cu \
	src/runtime/cuda/bus.c \
	src/runtime/cuda/device.c \
	src/runtime/cuda/device_memory.c \
	src/runtime/cuda/express.c \
	src/runtime/cuda/lanes.c \
	src/runtime/cuda/overflow.c \
	src/runtime/cuda/page_locks.c \
	src/runtime/cuda/parts.h \
	src/runtime/cuda/spans.c \
	src/runtime/cuda/streams.c \
	src/runtime/cuda/trial.cu
CUDA_RPATH = -R $(CUDA_LIBDIR)
else
libengine_la_SOURCES += src/runtime/cuda_none.c
endif

if WITH_OPENCL
libengine_la_SOURCES += \
	src/codelets/opencl_blas.c \
	src/codelets/opencl_kernels.c \
	src/codelets/opencl_kernels.h \
	src/codelets/opencl_program.c \
	src/codelets/opencl_source.c \
	src/codelets/opencl_source.h \
	src/codelets/opencl_trial.c \
	src/runtime/opencl/api.h \
	src/runtime/opencl/buffers.c \
	src/runtime/opencl/bus.c \
	src/runtime/opencl/device.c \
	src/runtime/opencl/parts.h \
	src/runtime/opencl/spans.c
endif

# The host stubs are compiled so that they need no C++ library.
SUFFIXES = .cu
.cu.lo:
	$(AM_V_GEN)$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(NVCC) \
		$(NVCCFLAGS) $(if $(WERROR),-Werror all-warnings) -I$(srcdir)/include -I$(srcdir)/src \
		--forward-unknown-to-host-compiler -fvisibility=hidden -fno-exceptions -fno-threadsafe-statics \
		-c -o $@ $<
CUDA_OBJECTS = $(patsubst %.cu,%.lo,$(filter %.cu,$(libengine_la_SOURCES)))
$(CUDA_OBJECTS): $(filter %.cuh,$(libengine_la_SOURCES)) src/codelets/cuda_launches.h \
	src/codelets/elements.h src/codelets/substitution.h src/runtime/parameters.h \
	src/runtime/types.h include/yoke.h

# The second copy of OpenBLAS: see openblas_copy.h. It is rebuilt whenever the first one's source is.
# It loses its destructor, and gets its buffers and threads from openblas_buffers.c.
.DELETE_ON_ERROR:
TEAMS_OBJECT = .libs/openblas_for_teams.o
openblas_for_teams.lo: src/codelets/libengine_la-openblas_copy.lo
	$(AM_V_GEN)$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(CC) $(libengine_la_CPPFLAGS) $(CPPFLAGS) \
		$(libengine_la_CFLAGS) $(CFLAGS) -fno-lto -DOPENBLAS_COPY=openblas_for_teams \
		-c -o $@ $(srcdir)/src/codelets/openblas_copy.c
	$(AM_V_at)$(CC) -r -nostdlib -Wl,-d,--force-group-allocation -o $(TEAMS_OBJECT).whole \
		-Wl,--wrap=blas_memory_alloc,--wrap=blas_memory_free \
		$(TEAMS_OBJECT) $(OPENBLAS_PRIVATE_LIBS)
	$(AM_V_at)$(OBJCOPY) --keep-global-symbol=openblas_for_teams --remove-section=.fini_array \
		--redefine-sym pthread_create=openblas_create_thread \
		$(TEAMS_OBJECT).whole $(TEAMS_OBJECT)
	$(AM_V_at)rm $(TEAMS_OBJECT).whole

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
libyoke_mpi_la_SOURCES = \
	src/api/communicators.c \
	src/api/communicators.h \
	src/api/mpi.c \
	src/runtime/mpi/polling.c \
	src/runtime/mpi/polling.h \
	src/runtime/mpi/transport.c \
	src/runtime/mpi/transport.h
endif

# ---- Its clients

# The drop-in links nothing of the engine, which it loads when a call needs it.
noinst_LTLIBRARIES += libdropin.la
libdropin_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src $(CUDA_CFLAGS) $(OPENCL_CFLAGS)
libdropin_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fexceptions
libdropin_la_LIBADD = -ldl -lm
libdropin_la_SOURCES = \
	src/dropin/batch.c \
	src/dropin/batch.h \
	src/dropin/call.c \
	src/dropin/call.h \
	src/dropin/circumstances.c \
	src/dropin/circumstances.h \
	src/dropin/costs.c \
	src/dropin/costs.h \
	src/dropin/dispatch.c \
	src/dropin/dispatch.h \
	src/dropin/drivers.c \
	src/dropin/drivers.h \
	src/dropin/ending.c \
	src/dropin/ending.h \
	src/dropin/exit_report.c \
	src/dropin/fork_gate.c \
	src/dropin/fork_gate.h \
	src/dropin/forward.c \
	src/dropin/forward.h \
	src/dropin/groups.c \
	src/dropin/groups.h \
	src/dropin/hand_over.c \
	src/dropin/hand_over.h \
	src/dropin/imports.c \
	src/dropin/imports.h \
	src/dropin/latest_tuning.c \
	src/dropin/latest_tuning.h \
	src/dropin/level3.c \
	src/dropin/libraries.c \
	src/dropin/libraries.h \
	src/dropin/loader.c \
	src/dropin/loader.h \
	src/dropin/minimums.c \
	src/dropin/minimums.h \
	src/dropin/own_blas.c \
	src/dropin/own_blas.h \
	src/dropin/own_threads.c \
	src/dropin/own_threads.h \
	src/dropin/qr.c \
	src/dropin/replies.c \
	src/dropin/replies.h \
	src/dropin/room.c \
	src/dropin/room.h \
	src/dropin/routines.h \
	src/dropin/spectra.c \
	src/dropin/stubs.c \
	src/dropin/stubs.h \
	src/dropin/symbol.h \
	src/dropin/symbols.c \
	src/dropin/systems.c \
	src/dropin/waiting.c \
	src/dropin/waiting.h \
	src/runtime/device_pointer.c \
	src/runtime/gpu_presence.c \
	src/runtime/parse.c \
	src/runtime/relocations.c \
	src/runtime/tally.c \
	src/runtime/tune_file.c

# Like libyoke it is bound at once, since a fork during a lazy binding can hang the child's loader.
DROPIN_LDFLAGS = -version-info 0:0:0 -pthread -Wl,-Bsymbolic -Wl,-z,nodelete -Wl,-z,now \
	-Wl,--version-script=$(srcdir)/src/dropin/libyoke_blas.map
lib_LTLIBRARIES += libyoke_blas.la libyoke_blas64.la
libyoke_blas_la_SOURCES = src/dropin/width.c
libyoke_blas_la_CFLAGS = $(libdropin_la_CFLAGS)
libyoke_blas_la_LIBADD = libdropin.la
libyoke_blas_la_LDFLAGS = $(DROPIN_LDFLAGS)
libyoke_blas64_la_SOURCES = src/dropin/width.c
libyoke_blas64_la_CFLAGS = $(libdropin_la_CFLAGS) -DYOKE_BLAS64
libyoke_blas64_la_LIBADD = libdropin.la
libyoke_blas64_la_LDFLAGS = $(DROPIN_LDFLAGS)

bin_PROGRAMS = yoke
yoke_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src $(JANSSON_CFLAGS) \
	-DSTARPU_BINDIR='"$(STARPU_BINDIR)"' -DSTARPU_LIBDIR='"$(STARPU_LIBDIR)"'
yoke_LDADD = libyoke.la $(JANSSON_LIBS) -ldl -lm
yoke_SOURCES = \
	src/cli/command.c \
	src/cli/command.h \
	src/cli/draw.c \
	src/cli/main.c \
	src/cli/picture.c \
	src/cli/preload.c \
	src/cli/preload.h \
	src/cli/svg.c \
	src/cli/svg.h \
	src/cli/timeline.c \
	src/cli/timeline.h \
	src/cli/trace.c \
	src/cli/trace_files.c \
	src/cli/trace_files.h \
	src/runtime/parse.c

# yoke bench and yoke tune, which need OpenMP: see main.c.
bin_PROGRAMS += yoke-measure
yoke_measure_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src $(JANSSON_CFLAGS) $(CUDA_CFLAGS) $(OPENCL_CFLAGS)
yoke_measure_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS) -fcx-limited-range -fno-math-errno
yoke_measure_LDFLAGS = $(CUDA_RPATH)
yoke_measure_LDADD = libyoke.la $(JANSSON_LIBS) $(CUDA_LIBS) $(OPENCL_LIBS) -ldl -lm
yoke_measure_SOURCES = \
	src/cli/batch.c \
	src/cli/bench.c \
	src/cli/bench.h \
	src/cli/command.c \
	src/cli/command.h \
	src/cli/entries.c \
	src/cli/entries.h \
	src/cli/fortran_call.c \
	src/cli/fortran_call.h \
	src/cli/job.c \
	src/cli/job.h \
	src/cli/job_list.c \
	src/cli/kept.c \
	src/cli/kept.h \
	src/cli/measure.c \
	src/cli/options.c \
	src/cli/preload.c \
	src/cli/preload.h \
	src/cli/probe.c \
	src/cli/probe.h \
	src/cli/report.c \
	src/cli/run_blas.c \
	src/cli/run_clblast.c \
	src/cli/run_settings.c \
	src/cli/run_yoke.c \
	src/cli/small_chain.c \
	src/cli/sweep.c \
	src/cli/tune.c \
	src/cli/tune_trials.c \
	src/cli/tune_trials.h \
	src/cli/verify.c \
	src/cli/verify_factors.c \
	src/runtime/parse.c \
	src/runtime/tune_file.c
if WITH_CUDA
yoke_measure_SOURCES += src/cli/cuda_typed.h src/cli/run_cuda.c src/cli/run_cuda_kept.c
endif

if WITH_MPI
bin_PROGRAMS += yoke-ranks
yoke_ranks_CPPFLAGS = $(MPI_CPPFLAGS) -I$(srcdir)/src
yoke_ranks_LDADD = libyoke_mpi.la libyoke.la $(MPI_LIBS) -ldl -lm
yoke_ranks_SOURCES = \
	src/cli/ranks/main.c \
	src/cli/ranks/options.c \
	src/cli/ranks/options.h \
	src/cli/ranks/problem.c \
	src/cli/ranks/problem.h \
	src/cli/ranks/scalapack.c \
	src/cli/ranks/scalapack.h \
	src/runtime/parse.c
endif

noinst_PROGRAMS = examples/first examples/gaussian_process examples/saturate examples/solve
examples_first_LDADD = libyoke.la
examples_gaussian_process_SOURCES = examples/gaussian_process.c examples/gaussian_process.h
examples_gaussian_process_CPPFLAGS = $(AM_CPPFLAGS)
examples_gaussian_process_LDADD = libyoke.la -lm
if WITH_CUDA
examples_gaussian_process_CPPFLAGS += -DWITH_CUDA
examples_gaussian_process_LDFLAGS = $(CUDA_RPATH)
examples_gaussian_process_LDADD += examples/gaussian_process_gpu.lo -L$(CUDA_LIBDIR) -lcudart
examples/gaussian_process_gpu.lo: examples/gaussian_process.h include/yoke.h examples/$(am__dirstamp)
CLEANFILES = examples/gaussian_process_gpu.lo
endif
examples_saturate_LDADD = libyoke.la
examples_solve_LDADD = libyoke.la -lm

# ---- Tests

if HAVE_CHECK
check_PROGRAMS = tests/suite
tests_suite_CPPFLAGS = $(ENGINE_CPPFLAGS) $(CHECK_CFLAGS) $(JANSSON_CFLAGS)
tests_suite_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS) -fcx-limited-range -fopenmp-simd
tests_suite_LDADD = libengine.la $(CHECK_LIBS) $(JANSSON_LIBS)
tests_suite_LDFLAGS = $(ENGINE_LDFLAGS) -Wl,--wrap=device_holding,--wrap=footprints_overlap,--wrap=thread_start
tests_suite_SOURCES = \
	src/dropin/costs.c \
	tests/batches.c \
	tests/batches.h \
	tests/children.c \
	tests/children.h \
	tests/cost_support.c \
	tests/cost_support.h \
	tests/device_support.c \
	tests/device_support.h \
	tests/dropin_support.c \
	tests/dropin_support.h \
	tests/main.c \
	tests/own_support.c \
	tests/own_support.h \
	tests/plain.c \
	tests/plain.h \
	tests/residuals.c \
	tests/residuals.h \
	tests/solves.c \
	tests/solves.h \
	tests/support.c \
	tests/support.h \
	tests/test_bad_input.c \
	tests/test_batch_failures.c \
	tests/test_batches.c \
	tests/test_cholesky.c \
	tests/test_cores.c \
	tests/test_crowding.c \
	tests/test_cuda_guest.c \
	tests/test_device_memory.c \
	tests/test_dropin_batches.c \
	tests/test_dropin_costs.c \
	tests/test_dropin_numbers.c \
	tests/test_dropin_process.c \
	tests/test_dropin_routes.c \
	tests/test_elementwise.c \
	tests/test_endings.c \
	tests/test_express.c \
	tests/test_extreme_pivots.c \
	tests/test_failures.c \
	tests/test_forks.c \
	tests/test_futures.c \
	tests/test_gpu.c \
	tests/test_gpu_choice.c \
	tests/test_hosts.c \
	tests/test_inverse.c \
	tests/test_labels.c \
	tests/test_level3.c \
	tests/test_light_products.c \
	tests/test_limits.c \
	tests/test_lu.c \
	tests/test_memory.c \
	tests/test_mixed.c \
	tests/test_neighbours.c \
	tests/test_numbers.c \
	tests/test_outgrowing.c \
	tests/test_own_failures.c \
	tests/test_own_tasks.c \
	tests/test_parts.c \
	tests/test_process.c \
	tests/test_profile.c \
	tests/test_programs.c \
	tests/test_promises.c \
	tests/test_qr.c \
	tests/test_routes.c \
	tests/test_settings.c \
	tests/test_several_gpus.c \
	tests/test_size.c \
	tests/test_spectra.c \
	tests/test_tuning.c \
	tests/test_triangles.c \
	tests/test_unreferenced.c

check-local: all $(check_PROGRAMS)
	@srcdir=$(srcdir) CXX='$(CXX)' $(srcdir)/tests/run
else
check-local:
	@echo "The tests need Check (the package check): install it and configure again." >&2; exit 1
endif

# Other projects' tests, on the drop-in. They install packages, and take about 25 minutes.
.PHONY: check-outside
check-outside: all
	@$(srcdir)/tests/outside/run all

# The suite on two OpenCL devices that need no GPU. It installs PoCL, and takes about 15 minutes.
.PHONY: check-accelerators
check-accelerators: all $(check_PROGRAMS)
	@$(srcdir)/tests/accelerators all

EXTRA_DIST = CHANGELOG.md LICENSE docs quickstart scripts src/libyoke.map src/dropin/libyoke_blas.map \
	tests/abi tests/accelerators tests/clients tests/dropin tests/expect.sh tests/gpu_alone tests/fuzz tests/outside \
	tests/run tests/sanitizers tests/tools

MOSTLYCLEANFILES =
include examples/Makefile.inc
include fortran/Makefile.inc
include packaging/Makefile.inc
include tests/cuda_stand_in/Makefile.inc
include tests/cxx/Makefile.inc
include tests/mpi/Makefile.inc
include tests/random/Makefile.inc
