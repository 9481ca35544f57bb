warpline_tests(report warpline::report)
