# A kernel and its host code in one .asc file:
#   cmake -B build && cmake --build build && build/squares
cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(asc_language LANGUAGES ASC CXX)

add_executable(squares squares.asc)
target_compile_options(squares PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=dav-2201>)
