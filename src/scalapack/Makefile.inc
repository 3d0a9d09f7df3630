if WITH_MPI
libyoke_scalapack_la_SOURCES += %D%/arguments.c %D%/arguments.h %D%/checks.c %D%/dispatch.c %D%/dispatch.h \
	%D%/grids.c %D%/grids.h %D%/program.c %D%/program.h %D%/replies.c %D%/replies.h %D%/routines.def \
	%D%/settings.h %D%/symbols.c %D%/workspaces.c
endif
