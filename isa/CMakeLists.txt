pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)

warpline_library(isa PUBLIC warpline::core PRIVATE PkgConfig::highway)
# A product must round before it is added, unless the instruction is a fused one.
target_compile_options(warpline_isa PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)

# A file that Highway compiles once an instruction set includes itself, so it must be a unit of its own.
get_target_property(sources warpline_isa SOURCES)
foreach(source IN LISTS sources)
  file(STRINGS ${source} includes_itself REGEX "define HWY_TARGET_INCLUDE" LIMIT_COUNT 1)
  if(includes_itself)
    set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endforeach()
