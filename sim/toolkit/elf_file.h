#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct Elf;

namespace warpline::toolkit {

/// A program, shared library or cubin. Anything else reads as a file with no sections.
class ElfFile {
 public:
  explicit ElfFile(const std::filesystem::path& file);
  /// `image` must outlive this.
  explicit ElfFile(std::string_view image);
  ~ElfFile();
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;

  std::optional<std::string_view> section(std::string_view name) const;
  /// The shared libraries that it asks for, and the symbols that it takes from them.
  std::vector<std::string> libraries() const;
  std::vector<std::string> imports() const;

  /// What a cubin's instructions are for, and what `__CUDA_ARCH__` was when they were compiled: 90 for sm_90.
  struct Architectures {
    int real, source;
  };
  std::optional<Architectures> cuda_architectures() const;

 private:
  Elf* elf_ = nullptr;
};

}  // namespace warpline::toolkit
