warpline_library(test_support PUBLIC warpline::core GTest::gmock GTest::gtest)
target_compile_definitions(warpline_test_support PRIVATE WARPLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                         WARPLINE_BINARY_DIR="${PROJECT_BINARY_DIR}")
