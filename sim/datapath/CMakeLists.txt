find_package(nlohmann_json REQUIRED)

warpline_library(datapath PUBLIC warpline::network warpline::memory
                 PRIVATE warpline::engine warpline::report nlohmann_json::nlohmann_json)
