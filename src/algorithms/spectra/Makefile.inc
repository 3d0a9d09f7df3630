libengine_la_SOURCES += %D%/back_transformation.c %D%/band_reduction.c %D%/drivers.c %D%/generalized.c \
	%D%/nonsymmetric.c %D%/two_stage.c %D%/two_stage.h
