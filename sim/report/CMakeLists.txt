find_package(nlohmann_json REQUIRED)

warpline_library(report PUBLIC warpline::core PRIVATE nlohmann_json::nlohmann_json)
