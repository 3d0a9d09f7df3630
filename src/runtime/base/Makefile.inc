libengine_la_SOURCES += %D%/base.h %D%/environment.c %D%/environment.h %D%/exit_hook.h %D%/exit_state.c \
	%D%/exit_state.h %D%/failure.c %D%/failure.h %D%/fork.c %D%/fork.h %D%/geometry.h %D%/hash.h %D%/label.c %D%/label.h \
	%D%/memory_in_use.h %D%/moving_rate.h %D%/old_glibc.h \
	%D%/parse.c %D%/parse.h %D%/private_symbols.h %D%/relocations.c %D%/relocations.h %D%/reserve.c %D%/reserve.h \
	%D%/residue_verdict.h \
	%D%/tune_file.c %D%/tune_file.h %D%/types.h
