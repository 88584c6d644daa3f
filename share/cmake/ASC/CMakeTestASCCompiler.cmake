# It is the C++ compiler that does the work, and CMake tests that one.
set(CMAKE_ASC_COMPILER_WORKS 1 CACHE INTERNAL "")
