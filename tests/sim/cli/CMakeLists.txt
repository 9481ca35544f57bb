warpline_tests(cli warpline::report warpline::toolkit)
add_dependencies(cli_tests warpline)
