if WITH_CUDA
libengine_la_SOURCES += %D%/bus.c %D%/device.c %D%/device_memory.c %D%/host_spill.c %D%/page_locks.c %D%/parts.h \
	%D%/copy_kernel.cu %D%/copy_kernel.h %D%/probe.c %D%/streams.c %D%/timers.c %D%/user_streams.c %D%/waits.c %D%/waits.h
endif
