warpline_library(study PUBLIC warpline::report warpline::toolkit PRIVATE warpline::gpu warpline::workload)
