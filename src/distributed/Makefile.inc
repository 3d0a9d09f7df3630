libengine_la_SOURCES += %D%/agreement.c %D%/band_reduction.c %D%/band_reduction.h %D%/collective.c \
	%D%/collective.h %D%/eigensolver.c %D%/inverse.c %D%/proxy.c %D%/proxy.h %D%/regroup.c \
	%D%/spmd.c %D%/spmd.h %D%/swaps.c %D%/swaps.h %D%/teams.c %D%/teams.h %D%/tournament.c \
	%D%/tree.c %D%/tree.h
