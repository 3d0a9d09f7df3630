if WITH_CUDA
libengine_la_SOURCES += %D%/chase.cu %D%/combine.cu %D%/common.cuh %D%/elementwise.cu %D%/elimination.cu \
	%D%/gemv.cu \
	%D%/launches.h %D%/lu_strip.cu %D%/merges.cu %D%/numbers.cuh %D%/qr_strip.cu %D%/residues.cu \
	%D%/small_panels.cu %D%/sort.cu %D%/strip.cuh \
	%D%/substitution.cu %D%/substitution.cuh %D%/swaps.cu %D%/sweeps.cu %D%/trsv.cu
endif
