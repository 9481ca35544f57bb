#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace warpline::workload {

/// Expressions compute in these two types, whatever their buffers hold.
using Whole = std::int64_t;
using Number = std::variant<Whole, double>;

double to_real(Number number);
std::string to_text(Number number);

/// How a buffer's elements are stored. `load` and `store` convert `count` elements from and to `double`
/// if the type is real and Whole if it is not. Whole numbers wrap to fit and real ones round to nearest.
struct ElementType {
  std::string_view name, c_name, npy_name;
  size_t bytes;
  bool real;
  double tolerance;  ///< the relative error that a check allows by default
  void (*load)(const std::byte* from, void* to, size_t count);
  void (*gather)(const std::byte* from, const Whole* offsets, void* to, size_t count);  ///< a negative offset gives 0
  void (*store)(const void* from, std::byte* to, size_t count, size_t stride);

  Number get(const std::byte* element) const;
  /// A real number is truncated for a whole type.
  void set(std::byte* element, Number value) const;
};

std::span<const ElementType> element_types();
/// By either of its names, such as `float32` or `float`.
const ElementType* find_element_type(std::string_view name);

/// Rounds towards zero, saturating; NaN gives 0.
inline Whole truncate(double value) {
  if (value >= 0x1p63) return INT64_MAX;
  return value >= -0x1p63 ? static_cast<Whole>(value) : value < 0 ? INT64_MIN : 0;
}

using Shape = std::vector<Whole>;

/// As a double, since a shape that nobody has checked yet may overflow.
double element_count(const Shape& shape);
/// `[3, 4]`
std::string to_text(const Shape& shape);

/// Elements in row-major order. They start as zeros, which take no memory until they are written.
class Array {
 public:
  Array(const ElementType& type, Shape shape);

  const ElementType& type() const { return *type_; }
  const Shape& shape() const { return shape_; }
  size_t size() const { return size_; }
  std::span<std::byte> bytes() const { return {data_.get(), size_ * type_->bytes}; }
  std::byte* element(size_t index) const { return data_.get() + index * type_->bytes; }
  Number operator[](size_t index) const { return type_->get(element(index)); }
  /// The subscripts of an element.
  Shape position(size_t index) const;

 private:
  const ElementType* type_;
  Shape shape_;
  size_t size_;
  std::unique_ptr<std::byte, void (*)(void*)> data_;
};

}  // namespace warpline::workload
