#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpline::isa {

inline bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r'; }

inline bool is_symbol_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '$';
}

inline std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes `prefix` if the text starts with it.
inline bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes and gives the leading characters that pass the test.
template <class Test>
std::string_view take_while(std::string_view& text, Test test) {
  const std::string_view taken = text.substr(0, std::ranges::find_if_not(text, test) - text.begin());
  text.remove_prefix(taken.size());
  return taken;
}

/// Removes the text up to and including the first separator, and gives what came before it.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

inline std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return upper;
}

/// Decimal or hexadecimal, with or without a sign. Anything up to 64 bits keeps its bits.
inline std::optional<std::int64_t> parse_integer(std::string_view text) {
  skip(text, "+");
  const bool negative = skip(text, "-");
  const int base = skip(text, "0x") || skip(text, "0X") ? 16 : 10;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return static_cast<std::int64_t>(negative ? 0 - value : value);
}

/// Someone's text, made short and printable for a message.
inline std::string excerpt(std::string_view text) {
  constexpr size_t longest = 100;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char c) { return std::isprint(c) == 0; }, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace warpline::isa
