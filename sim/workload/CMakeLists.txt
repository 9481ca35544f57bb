pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

warpline_library(workload PUBLIC warpline::core PRIVATE warpline::isa warpline::toolkit PkgConfig::stb)
# Expressions wrap on overflow, as the kernels that they check do, and round alike on every processor.
target_compile_options(warpline_workload PRIVATE -fwrapv -ffp-contract=off -ftree-vectorize
                                                 -fopenmp-simd)
