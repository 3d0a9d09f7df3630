# yoke.hpp, its example and its tests. The header needs no compiler to be installed.

include_HEADERS += include/yoke.hpp
AM_CXXFLAGS = -std=c++17 -pthread -Wall -Wextra -Wpedantic $(WERROR)
EXTRA_DIST += tests/cxx/refusals.cpp tests/cxx/run

if WITH_CXX
noinst_PROGRAMS += examples/scf examples/subspace
examples_scf_SOURCES = examples/scf.cpp
examples_scf_LDADD = libyoke.la
examples_subspace_SOURCES = examples/subspace.cpp
examples_subspace_LDADD = libyoke.la

if HAVE_CHECK
check_PROGRAMS += tests/cxx/suite
tests_cxx_suite_LDADD = libyoke.la
tests_cxx_suite_SOURCES = \
	tests/cxx/futures.cpp \
	tests/cxx/harness.hpp \
	tests/cxx/main.cpp \
	tests/cxx/matrices.cpp \
	tests/cxx/operations.cpp \
	tests/cxx/tasks.cpp \
	tests/cxx/witness.hpp
endif
endif
