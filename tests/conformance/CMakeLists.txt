pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)

warpline_tests(conformance warpline::conformance warpline::gpu PkgConfig::highway)
