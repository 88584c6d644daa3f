# For those who prefer CMake to `foothill test`:
#   cmake -S . -B build && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.22)
project(starter_op CXX)

find_package(Foothill REQUIRED)
foothill_operator_package(starter_op_package .)

enable_testing()
foreach(source examples/starter_op_example.cpp tests/starter_op_test.cpp)
  get_filename_component(program ${source} NAME_WE)
  add_executable(${program} ${source})
  target_include_directories(${program} PRIVATE op_host)
  target_link_libraries(${program} PRIVATE starter_op_package)
  add_test(NAME ${program} COMMAND ${program})
endforeach()
