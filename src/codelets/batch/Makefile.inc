libengine_la_SOURCES += %D%/batched.c %D%/batched.h %D%/batched_cpu.c %D%/batched_gpu.c %D%/batched_parts.h \
	%D%/chunk.c %D%/chunk.h
