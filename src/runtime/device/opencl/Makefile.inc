if WITH_OPENCL
libengine_la_SOURCES += %D%/buffers.c %D%/bus.c %D%/device.c %D%/parts.h %D%/timers.c
endif
