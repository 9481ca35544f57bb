warpline_tests(gpu warpline::gpu warpline::isa warpline::memory)
