libengine_la_SOURCES += %D%/back_ends.c
