libengine_la_SOURCES += %D%/base.h %D%/environment.c %D%/environment.h %D%/exit_hook.h %D%/failure.c %D%/failure.h \
	%D%/fork.c %D%/fork.h %D%/label.c %D%/label.h %D%/parse.c %D%/parse.h %D%/relocations.c %D%/relocations.h \
	%D%/reserve.c %D%/reserve.h %D%/tune_file.c %D%/tune_file.h %D%/types.h
