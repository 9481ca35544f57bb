#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace warpline::testing {

std::filesystem::path source_folder();
std::filesystem::path build_folder();

/// A fresh folder that is deleted with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::string& name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

/// The message of the InputError that `action` throws, or "accepted".
std::string refusal(const std::function<void()>& action);

}  // namespace warpline::testing
