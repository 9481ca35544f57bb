#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpline::toolkit {

/// One version of a file's device code, inside a fatbin.
struct Image {
  enum class Packing { Plain, Lz4, Zstd };

  bool is_ptx = false;
  int compute_capability = 0;
  bool exact = false;  ///< built for one chip alone, as `sm_90a` is
  Packing packing = Packing::Plain;
  std::string_view payload;
  std::uint64_t unpacked_bytes = 0;

  /// The cubin or the PTX text.
  std::string unpack() const;
};

/// The whole fatbin that starts at `header`, in a running program's memory.
std::string_view fatbin_at(const void* header);

/// The cubins and PTX in a fatbin. They point into it.
std::vector<Image> fatbin_images(std::string_view fatbin, const std::string& origin);

/// The image that the driver of a card would take, and failing that the nearest; null if there are none. Without
/// `can_assemble`, PTX is the last resort.
const Image* choose_image(const std::vector<Image>& images, int compute_capability, bool can_assemble);

}  // namespace warpline::toolkit
