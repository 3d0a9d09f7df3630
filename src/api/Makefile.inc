libengine_la_SOURCES += %D%/about.c %D%/after.c %D%/any_rank.c %D%/call.c %D%/call.h %D%/checks.c %D%/cholesky.c \
	%D%/condition.c %D%/constructors.c %D%/distributed.c %D%/distributed.h %D%/elementwise.c %D%/indefinite.c \
	%D%/labels.c %D%/level3.c %D%/lu.c %D%/matrices.c %D%/matrices.h %D%/memory.c %D%/prefetch.c %D%/qr.c \
	%D%/rearrangements.c %D%/reductions.c %D%/routes.c %D%/routes.h %D%/routes_report.c %D%/shapes.c %D%/spectra.c \
	%D%/task_names.c %D%/task_names.h %D%/task_parts.c %D%/user_tasks.c
if WITH_MPI
libyoke_mpi_la_SOURCES += %D%/communicators.c %D%/communicators.h %D%/mpi.c %D%/scalapack.c
endif
