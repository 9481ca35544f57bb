pkg_check_modules(Codecs REQUIRED IMPORTED_TARGET liblz4 libxxhash libzstd)

warpline_library(toolkit PUBLIC warpline::core PRIVATE PkgConfig::Codecs)
