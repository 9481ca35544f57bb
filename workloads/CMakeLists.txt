# `listings` regenerates each workload's listing from its source, with the nvcc and nvdisasm on PATH.
add_custom_target(listings)
file(GLOB sources CONFIGURE_DEPENDS */*.cu)
foreach(source IN LISTS sources)
  add_custom_command(TARGET listings POST_BUILD COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-listing ${source} VERBATIM)
endforeach()
