# ---- Random programs and faults

EXTRA_DIST += tests/random/run

if HAVE_CHECK
check_PROGRAMS += tests/random/programs
tests_random_programs_CPPFLAGS = $(ENGINE_CPPFLAGS)
tests_random_programs_CFLAGS = $(AM_CFLAGS) -fcx-limited-range -Wno-missing-field-initializers
tests_random_programs_LDFLAGS = $(ENGINE_LDFLAGS)
tests_random_programs_LDADD = tests/random/faulty_engine.a $(ENGINE_LIBS)
tests_random_programs_SOURCES = \
	tests/support/cost_support.c \
	tests/support/sample_call.c \
	tests/random/calls.c \
	tests/random/calls.h \
	tests/random/draft.c \
	tests/random/draft.h \
	tests/random/each_routine.c \
	tests/random/execute.c \
	tests/random/execute.h \
	tests/random/faults.c \
	tests/random/faults.h \
	tests/random/main.c \
	tests/random/model.c \
	tests/random/model.h \
	tests/random/placed.c \
	tests/random/placed.h \
	tests/random/program.c \
	tests/random/program.h \
	tests/random/recipes.c \
	tests/random/recipes_of_iterations.c \
	tests/random/serial.c \
	tests/random/serial.h \
	tests/random/serial_steps.c

# The linker's --wrap would catch OpenBLAS's calls too.
FAULTY = aligned_alloc calloc malloc mmap pthread_create reallocarray starpu_task_submit \
	cudaFree cudaGetDeviceCount cudaHostAlloc cudaHostRegister cudaMallocFromPoolAsync \
	cudaStreamCreateWithFlags cudaStreamCreateWithPriority cublasCreate_v2 cusolverDnCreate cusparseCreate
MOSTLYCLEANFILES += tests/random/faulty_engine.a
tests/random/faulty_engine.a: libengine.la tests/random/$(am__dirstamp)
	$(AM_V_GEN)$(OBJCOPY) $(foreach name,$(FAULTY),--redefine-sym $(name)=faulty_$(name)) .libs/libengine.a $@
endif
