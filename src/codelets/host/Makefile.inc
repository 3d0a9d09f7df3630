libengine_la_SOURCES += %D%/balance.c %D%/balance.h %D%/block_factors.c %D%/block_factors.h \
	%D%/column_order.c %D%/column_order.h %D%/elimination.c %D%/elimination.h %D%/entries.h \
	%D%/estimator.c %D%/estimator.h %D%/ldl_factors.c %D%/ldl_factors.h %D%/rank.c %D%/rank.h %D%/rows.c \
	%D%/rows.h
