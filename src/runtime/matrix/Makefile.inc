libengine_la_SOURCES += %D%/access_queue.c %D%/access_queue.h %D%/address_range.c %D%/address_range.h \
	%D%/communicator.h %D%/cyclic_tiles.c %D%/cyclic_tiles.h %D%/dirty.c %D%/dirty.h %D%/distribution.h %D%/footprint.c \
	%D%/footprint.h %D%/items.c %D%/items.h %D%/parameters.h %D%/scratch_list.c %D%/scratch_list.h %D%/storage.c \
	%D%/storage.h %D%/tile_grid.c %D%/tile_grid.h %D%/view.h %D%/wraps.c %D%/wraps.h
