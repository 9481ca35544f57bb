warpline_tests(isa warpline::isa warpline::toolkit)
