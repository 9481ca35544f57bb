#include "tests/support/support.h"

#include <gmock/gmock.h>

#include <cstdlib>

#include "sim/core/error.h"
#include "sim/core/files.h"

namespace warpline::testing {

std::filesystem::path source_folder() { return WARPLINE_SOURCE_DIR; }
std::filesystem::path build_folder() { return WARPLINE_BINARY_DIR; }

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "warpline-test-XXXXXX";
  path_ = mkdtemp(pattern.data());
}

ScratchFolder::~ScratchFolder() { std::filesystem::remove_all(path_); }

std::filesystem::path ScratchFolder::write(const std::string& name, std::string_view contents) const {
  write_file(path_ / name, contents);
  return path_ / name;
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace warpline::testing

int main(int argc, char** argv) {
  // Tests keep out of the user's own cache.
  setenv("WARPLINE_CACHE", (warpline::testing::build_folder() / "test-cache").c_str(), 1);
  ::testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
