libdropin_la_SOURCES += %D%/any_rank.c %D%/condition.c %D%/indefinite.c %D%/level3.c %D%/nonsymmetric.c %D%/qr.c \
	%D%/schur_form.c %D%/spectra.c %D%/spectra.h %D%/subsets.c %D%/systems.c
