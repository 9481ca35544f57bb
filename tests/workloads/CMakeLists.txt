warpline_tests(workloads warpline::gpu warpline::toolkit warpline::workload)

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/workloads/*/*.cu)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_test(NAME workloads.ListingIsCurrent.${name} COMMAND ${PROJECT_SOURCE_DIR}/workloads/make-listing --check ${source})
  set_tests_properties(workloads.ListingIsCurrent.${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
