# This file also works alone, against an install: cmake -S examples -B out -DCMAKE_PREFIX_PATH=<toolkit root>
cmake_minimum_required(VERSION 3.22)
project(FoothillExamples C CXX)

if(NOT TARGET Foothill::foothill)
  find_package(Foothill REQUIRED)
endif()

add_executable(ones_like ones_like.cc)
target_link_libraries(ones_like PRIVATE Foothill::foothill)

add_executable(baddbmm baddbmm.c)
target_link_libraries(baddbmm PRIVATE Foothill::foothill)

add_executable(all_reduce all_reduce.c)
target_link_libraries(all_reduce PRIVATE Foothill::foothill Foothill::hccl)
