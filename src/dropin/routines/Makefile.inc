libdropin_la_SOURCES += %D%/condition.c %D%/level3.c %D%/qr.c %D%/spectra.c %D%/spectra.h %D%/subsets.c \
	%D%/systems.c
