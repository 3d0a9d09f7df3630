libengine_la_SOURCES += %D%/lease.c %D%/lease.h %D%/locker.c %D%/locker.h %D%/mix.c %D%/mix.h %D%/table.c %D%/table.h
