warpline_tests(core warpline::core)
