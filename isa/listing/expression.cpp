#include "isa/listing/expression.h"

#include <string>

#include "isa/listing/text.h"
#include "sim/core/error.h"

namespace warpline::isa {
namespace {

class Evaluation {
 public:
  Evaluation(std::string_view text, const Resolver& resolve) : whole_(text), rest_(text), resolve_(resolve) {}

  std::uint64_t all() {
    const std::uint64_t value = sum();
    if (!rest_.empty()) malformed();
    return value;
  }

 private:
  static constexpr int deepest = 16;

  [[noreturn]] void malformed() const { throw InputError("cannot read the expression " + excerpt(whole_)); }

  bool next(std::string_view token) {
    rest_ = trim(rest_);
    return skip(rest_, token);
  }

  std::uint64_t sum() {
    std::uint64_t value = term();
    while (true) {
      if (next("+")) {
        value += term();
      } else if (next("-")) {
        value -= term();
      } else {
        return value;
      }
    }
  }

  std::uint64_t bracketed() {
    if (++depth_ > deepest) malformed();
    const std::uint64_t value = sum();
    if (!next(")")) malformed();
    --depth_;
    return value;
  }

  std::uint64_t term() {
    if (next("(") || next("`(")) return bracketed();
    // A kernel's descriptor is only good for a launch from a kernel, which is refused.
    if (next("fun@R_CUDA_FUNC_DESC_64(") || next("fun@fdesc(")) return bracketed();
    if (next("32@lo(")) return bracketed() & 0xffffffff;
    if (next("32@hi(")) return bracketed() >> 32;
    if (next("fun@R_CUDA_G64(")) {
      generic_ = true;
      return bracketed();
    }
    const std::string_view word = take_while(rest_, [](char c) { return is_symbol_character(c) || c == '@'; });
    if (word.empty()) malformed();
    if (const auto number = parse_integer(word)) return *number;
    if (const auto value = resolve_(std::string(word) + (generic_ ? "@generic" : ""))) return *value;
    throw InputError("the label or symbol " + excerpt(word) + " is not defined");
  }

  std::string_view whole_, rest_;
  const Resolver& resolve_;
  int depth_ = 0;
  bool generic_ = false;
};

}  // namespace

std::int64_t evaluate(std::string_view expression, const Resolver& resolve) {
  return static_cast<std::int64_t>(Evaluation(expression, resolve).all());
}

}  // namespace warpline::isa
