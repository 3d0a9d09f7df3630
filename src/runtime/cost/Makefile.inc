libengine_la_SOURCES += %D%/batch_cost.c %D%/batch_cost.h %D%/device_set.c %D%/device_set.h %D%/gpu_rate.c %D%/gpu_rate.h \
	%D%/memory_needs.c \
	%D%/memory_needs.h %D%/rates.c %D%/rates.h %D%/residue_cost.c %D%/residue_cost.h \
	%D%/route.c %D%/route.h %D%/spectral_cost.c %D%/spectral_cost.h \
	%D%/tile_shape.c %D%/tile_shape.h %D%/tuning.c \
	%D%/tuning.h
