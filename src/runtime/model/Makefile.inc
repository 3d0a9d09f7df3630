libengine_la_SOURCES += %D%/estimate.c %D%/estimate.h %D%/history.c %D%/history.h
