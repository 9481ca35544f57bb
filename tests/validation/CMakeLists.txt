warpline_tests(validation warpline::validation)
add_dependencies(validation_tests warpline)
