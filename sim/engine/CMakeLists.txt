pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET systemc)

warpline_library(engine PUBLIC warpline::core PkgConfig::SystemC)
# Debian and Ubuntu build SystemC as C++17, and it checks that at link time.
target_compile_definitions(warpline_engine PUBLIC SC_CPLUSPLUS=201703L)
