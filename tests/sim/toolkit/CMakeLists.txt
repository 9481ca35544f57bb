warpline_tests(toolkit warpline::toolkit)
