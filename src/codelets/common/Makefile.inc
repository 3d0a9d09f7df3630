libengine_la_SOURCES += %D%/band_matrix.h %D%/combination.c %D%/combination.h %D%/elements.c %D%/elements.h \
	%D%/elimination.h %D%/elimination_steps.h \
	%D%/item_info.c %D%/item_info.h %D%/kernels.h %D%/merge.h %D%/residues.h %D%/secular.h \
	%D%/sequence.c %D%/sequence.h %D%/substitution.c %D%/substitution.h \
	%D%/through_gemm.c %D%/through_gemm.h
