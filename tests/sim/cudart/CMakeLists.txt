warpline_tests(cudart warpline::exec warpline::toolkit)
add_dependencies(cudart_tests warpline)
