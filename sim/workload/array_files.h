#pragma once

#include <filesystem>

#include "sim/workload/array.h"

namespace warpline::workload {

/// Reads a NumPy `.npy` file, a `.png` or `.jpg` image, or raw bytes under any other extension. `type` may be null and
/// `shape` empty. A raw file needs the type, and takes the shape if it has that many elements. An image is converted
/// to grey for a shape of two axes, and to the channels of the third for one of three.
Array read_array(const std::filesystem::path& file, const ElementType* type, const Shape& shape);

/// Throws InputError unless the array can be written in the format that the extension names.
void check_writable(const std::filesystem::path& file, const Array& array);
void write_array(const std::filesystem::path& file, const Array& array);

}  // namespace warpline::workload
