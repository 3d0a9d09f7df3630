libengine_la_SOURCES += %D%/table.def %D%/table.h
