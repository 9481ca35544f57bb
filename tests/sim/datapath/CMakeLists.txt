warpline_tests(datapath warpline::datapath warpline::report)
