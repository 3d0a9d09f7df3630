libengine_la_SOURCES += %D%/algorithms.h %D%/any_rank.c %D%/batch.c %D%/checks.c %D%/cholesky.c %D%/combinations.c \
	%D%/condition.c %D%/elementwise.c %D%/indefinite.c %D%/inverse.c %D%/light_products.c %D%/lu.c %D%/norm.c \
	%D%/parts.h %D%/pivoted_qr.c %D%/prefetch.c %D%/products.c %D%/qr.c %D%/reductions.c %D%/refinement.c \
	%D%/reflectors.c %D%/reflectors.h %D%/residue_product.c \
	%D%/scaling.c %D%/slabs.c %D%/tall_qr.c %D%/triangular.c %D%/user_task.c
