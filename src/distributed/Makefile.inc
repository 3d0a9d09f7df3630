libengine_la_SOURCES += %D%/agreement.c %D%/collective.c %D%/collective.h %D%/regroup.c \
	%D%/proxy.c %D%/proxy.h %D%/swaps.c %D%/swaps.h
