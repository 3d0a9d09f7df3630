libdropin_la_SOURCES += %D%/fork_gate.c %D%/fork_gate.h %D%/imports.c %D%/libraries.c %D%/libraries.h \
	%D%/program_blas.c %D%/program_blas.h %D%/program_threads.c %D%/program_threads.h %D%/stubs.c %D%/stubs.h \
	%D%/symbol.h
