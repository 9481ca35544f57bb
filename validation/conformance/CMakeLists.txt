pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

add_library(warpline_conformance STATIC forms.cpp operands.cpp suite.cpp)
add_library(warpline::conformance ALIAS warpline_conformance)
target_link_libraries(warpline_conformance PUBLIC warpline::toolkit PRIVATE PkgConfig::xxhash)

add_executable(warpline-conformance EXCLUDE_FROM_ALL record.cpp)
target_link_libraries(warpline-conformance PRIVATE warpline::conformance warpline_portable ${CMAKE_DL_LIBS})
