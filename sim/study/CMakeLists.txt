warpline_library(study PUBLIC warpline::report warpline::toolkit)
