libengine_la_SOURCES += %D%/combine.c %D%/combine.h %D%/panels.c %D%/panels.h %D%/residues.c \
	%D%/residues.h %D%/sparse.c %D%/sparse.h \
	%D%/tile_blas.c %D%/tile_blas.h %D%/touch.c %D%/touch.h %D%/user_operands.c %D%/user_operands.h %D%/user_task.c \
	%D%/user_task.h
