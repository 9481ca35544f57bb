warpline_tests(workload warpline::workload)
