warpline_library(workload PUBLIC warpline::core)
