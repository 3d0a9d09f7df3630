libengine_la_SOURCES += %D%/cuda_api.h %D%/host_copy.c %D%/host_copy.h %D%/opencl_api.h %D%/staging.c %D%/staging.h \
	%D%/tile_copies.c %D%/tile_copies.h %D%/tile_data.c %D%/tile_data.h %D%/transfer.c %D%/transfer.h
if !WITH_CUDA
libengine_la_SOURCES += %D%/cuda_none.c
endif
