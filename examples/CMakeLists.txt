# Builds the examples against an installed Yoke, in each language that has a compiler:
#
#     cmake -S . -B /tmp/examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build /tmp/examples
cmake_minimum_required(VERSION 3.16)
project(YokeExamples C)
include(CheckLanguage)

find_package(Yoke 0.1 REQUIRED)

foreach(name first gaussian_process saturate solve)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE Yoke::yoke m)
endforeach()

check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  add_executable(subspace subspace.cpp)
  target_compile_features(subspace PRIVATE cxx_std_17)
  target_link_libraries(subspace PRIVATE Yoke::yoke)
endif()

check_language(Fortran)
if(CMAKE_Fortran_COMPILER AND TARGET Yoke::fortran)
  enable_language(Fortran)
  add_executable(monte_carlo monte_carlo.f90)
  target_link_libraries(monte_carlo PRIVATE Yoke::fortran)
endif()
