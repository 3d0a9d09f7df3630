libengine_la_SOURCES += %D%/scalapack_call.h %D%/table.def %D%/table.h
