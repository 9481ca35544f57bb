warpline_tests(isa warpline::isa)
