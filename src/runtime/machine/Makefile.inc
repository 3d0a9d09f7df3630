libengine_la_SOURCES += %D%/binding.c %D%/binding.h %D%/cgroup.c %D%/device_pointer.c %D%/device_pointer.h \
	%D%/driver_loads.c %D%/driver_loads.h %D%/gpu.h \
	%D%/gpu_choice.c %D%/gpu_choice.h %D%/gpu_memory.c %D%/gpu_memory.h %D%/gpu_presence.c %D%/gpu_presence.h \
	%D%/gpus.c %D%/gpus.h %D%/huge_pages.c %D%/huge_pages.h %D%/interpose.c %D%/interpose.h %D%/local_ranks.c \
	%D%/local_ranks.h %D%/openblas_buffers.c %D%/openblas_buffers.h %D%/resources.c %D%/resources.h %D%/threads.c \
	%D%/threads.h %D%/topology.c %D%/topology.h
