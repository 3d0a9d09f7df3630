libengine_la_SOURCES += %D%/entries.h %D%/estimator.c %D%/estimator.h
