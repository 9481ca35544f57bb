pkg_check_modules(Formats REQUIRED IMPORTED_TARGET libelf liblz4 libxxhash libzstd)

warpline_library(toolkit PUBLIC warpline::core warpline::isa PRIVATE PkgConfig::Formats)
