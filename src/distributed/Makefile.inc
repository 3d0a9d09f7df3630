libengine_la_SOURCES += %D%/agreement.c %D%/agreement.h %D%/collective.c %D%/collective.h %D%/regroup.c \
	%D%/regroup.h %D%/spread.c %D%/spread.h %D%/swaps.c %D%/swaps.h
