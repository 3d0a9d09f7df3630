# Builds the examples against an installed Yoke, in each language that has a compiler:
#
#     cmake -S . -B /tmp/examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build /tmp/examples
cmake_minimum_required(VERSION 3.16)
project(YokeExamples C)
include(CheckLanguage)

find_package(Yoke 0.1 REQUIRED)

foreach(name cg first gaussian_process saturate solve)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE Yoke::yoke m)
endforeach()

check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  foreach(name scf subspace)
    add_executable(${name} ${name}.cpp)
    target_compile_features(${name} PRIVATE cxx_std_17)
    target_link_libraries(${name} PRIVATE Yoke::yoke)
  endforeach()
endif()

check_language(Fortran)
if(CMAKE_Fortran_COMPILER AND TARGET Yoke::fortran)
  enable_language(Fortran)
  add_executable(monte_carlo monte_carlo.f90)
  target_link_libraries(monte_carlo PRIVATE Yoke::fortran)
endif()

if(TARGET Yoke::mpi)
  find_package(MPI)
  if(MPI_C_FOUND)
    add_executable(cluster cluster.c)
    target_link_libraries(cluster PRIVATE Yoke::mpi MPI::MPI_C m)
  endif()
  if(MPI_Fortran_HAVE_F08_MODULE AND TARGET Yoke::mpi_fortran)
    add_executable(cluster_fortran cluster_fortran.f90)
    target_link_libraries(cluster_fortran PRIVATE Yoke::mpi_fortran MPI::MPI_Fortran)
  endif()
endif()
