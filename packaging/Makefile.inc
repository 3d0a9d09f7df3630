# What is installed beside the libraries: the CMake package, the man page and the examples' sources.

cmakedir = $(libdir)/cmake/Yoke
cmake_DATA = packaging/YokeConfig.cmake packaging/YokeConfigVersion.cmake

EXTRA_DIST += %D%/conda %D%/spack

dist_man1_MANS = docs/yoke.1

examplesourcedir = $(pkgdatadir)/examples
dist_examplesource_DATA = \
	examples/CMakeLists.txt \
	examples/cg.c \
	examples/cluster.c \
	examples/cluster_fortran.f90 \
	examples/first.c \
	examples/gaussian_process.c \
	examples/gaussian_process.h \
	examples/gaussian_process_gpu.cu \
	examples/monte_carlo.f90 \
	examples/numpy_script.py \
	examples/saturate.c \
	examples/scf.cpp \
	examples/solve.c \
	examples/subspace.cpp

AM_DISTCHECK_CONFIGURE_FLAGS = $(STARPU_OPTION) $(CUDA_OPTION) $(MPI_OPTION) NVCCFLAGS='$(NVCCFLAGS)'

# A shared library brings what it needs. These lists would have libtool's users link Yoke's private OpenBLAS.
install-exec-hook:
	cd $(DESTDIR)$(libdir) && sed -i "s/^dependency_libs=.*/dependency_libs=''/" $(notdir $(lib_LTLIBRARIES))

installcheck-local:
	@$(srcdir)/scripts/check-examples $(bindir) $(libdir) $(examplesourcedir)
