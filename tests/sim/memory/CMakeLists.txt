warpline_tests(memory warpline::memory)
