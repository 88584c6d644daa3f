# The timed loops that run.py loads. It loads the peers too, and hands their functions to these.

find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(bench_native MODULE foothill_loop.cc limit_loops.cc onednn_loop.cc openblas_loop.cc)
set_source_files_properties(limit_loops.cc PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")
target_link_libraries(bench_native PRIVATE Foothill::foothill OpenMP::OpenMP_CXX)
target_link_options(bench_native PRIVATE LINKER:--no-as-needed)
