warpline_library(memory PUBLIC warpline::core)
