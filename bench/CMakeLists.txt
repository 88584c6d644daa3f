# The timed loops that run.py loads. Peers are linked here only, never into the product.

find_package(PkgConfig REQUIRED)
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(bench_native MODULE foothill_loop.cc limit_loops.cc onednn_loop.cc openblas_loop.cc)
set_source_files_properties(limit_loops.cc PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")
target_link_libraries(bench_native PRIVATE Foothill::foothill PkgConfig::openblas OpenMP::OpenMP_CXX)
target_link_options(bench_native PRIVATE LINKER:--no-as-needed)
