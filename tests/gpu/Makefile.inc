tests_suite_SOURCES += %D%/test_crowding.c %D%/test_cuda_guest.c %D%/test_device_memory.c %D%/test_direct.c \
	%D%/test_fusion.c %D%/test_gpu.c %D%/test_gpu_choice.c %D%/test_hybrid.c %D%/test_out_of_core.c %D%/test_page_locks.c \
	%D%/test_several_gpus.c
EXTRA_DIST += %D%/accelerators %D%/gpu_alone
