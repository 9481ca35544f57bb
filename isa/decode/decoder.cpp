#include "isa/decode/decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "isa/arithmetic/formats.h"
#include "isa/decode/layout.h"
#include "isa/listing/text.h"
#include "sim/core/error.h"

namespace warpline::isa {
namespace {

using OperandKind = Operand::Kind;

std::optional<unsigned> take_first_of(std::vector<std::string>& words, Decoder::Names names) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (const auto* name = std::ranges::find(names, *word); name != names.end()) {
      words.erase(word);
      return name - names.begin();
    }
  }
  return std::nullopt;
}

[[noreturn]] void expected(std::string_view what, const Operand& found) {
  Decoder::refuse(fmt::format("expected {}, not {}", what, excerpt(found.text)));
}

void require_no_suffix(const Operand& operand) {
  if (!operand.suffixes.empty()) Decoder::refuse("unsupported operand suffix " + excerpt("." + operand.suffixes[0]));
}

void require_no_sign(const Operand& operand) {
  if (operand.negated || operand.absolute || operand.inverted)
    Decoder::refuse(excerpt(operand.text) + " takes no sign");
}

double parse_real(const Operand& operand) {
  std::string_view text = operand.text;
  const double sign = skip(text, "-") ? -1 : 1;
  skip(text, "+");
  if (text.ends_with("NAN")) return std::copysign(NAN, sign);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) expected("a number", operand);
  return sign * value;
}

void apply_signs(const Operand& operand, Type type, Source& source) {
  if (type == Type::Bits || (type == Type::Integer ? operand.absolute : operand.inverted)) require_no_sign(operand);
  const std::uint32_t sign = type == Type::Integer                    ? ~0U
                             : type == Type::F32 || type == Type::F64 ? 0x80000000
                                                                      : 0x80008000;
  source.negated = operand.negated;
  if (operand.absolute) source.keep = ~sign;
  if (operand.negated || operand.inverted) source.flip = sign;
}

}  // namespace

Decoder::Decoder(Statement statement, std::optional<std::uint64_t> low_word, Layout& layout, Operation& into,
                 Traits& notes)
    : operation(into), traits(notes), statement_(std::move(statement)), low_word_(low_word), layout_(layout) {
  operation.result = layout.discard_row() * sizeof(Row);
  if (statement_.guard) operation.guard = place_predicate(*statement_.guard, traits.reads);
}

int Decoder::target() const { return layout_.target; }

void Decoder::refuse(const std::string& why) { throw InputError(why); }

bool Decoder::take(std::string_view modifier) { return choose({modifier}).has_value(); }

std::optional<unsigned> Decoder::choose(Names names) { return take_first_of(statement_.modifiers, names); }

unsigned Decoder::require(Names names) {
  if (const auto chosen = choose(names)) return *chosen;
  refuse(fmt::format("expected one of the modifiers .{}", fmt::join(names, ", .")));
}

std::optional<unsigned> Decoder::choose_suffix(Names names) {
  return remaining() == 0 ? std::nullopt : take_first_of(statement_.operands[next_].suffixes, names);
}

const Operand& Decoder::peek(size_t ahead) const {
  if (ahead >= remaining()) refuse("an operand is missing");
  return statement_.operands[next_ + ahead];
}

Operand Decoder::take_operand() {
  peek();
  return std::move(statement_.operands[next_++]);
}

bool Decoder::take_name(std::string_view name) {
  if (!next_is(OperandKind::Name) || peek().text != name) return false;
  require_no_sign(take_operand());
  return true;
}

std::int64_t Decoder::number(std::int64_t least, std::int64_t most) {
  const Operand operand = take_operand();
  if (operand.kind != OperandKind::Number || !operand.value || *operand.value < least || *operand.value > most) {
    expected(fmt::format("a whole number from {} to {}", least, most), operand);
  }
  return *operand.value;
}

std::uint32_t Decoder::place_register(const Operand& operand, int words, std::vector<RegisterId>& record) {
  const bool vector = operand.kind == OperandKind::Register;
  if (words > layout_.widest_operand ||
      operand.index + words > (vector ? Operand::zero_register : Operand::zero_uniform_register)) {
    refuse(fmt::format("{} words from {} pass the last register", words, excerpt(operand.text)));
  }
  for (int word = 0; word < words; ++word)
    record.push_back(operand.index + word + (vector ? 0 : first_uniform_register));
  return (vector ? operand.index : layout_.uniform_row(operand.index)) * sizeof(Row);
}

void Decoder::place_result(Operand::Kind kind, int words) {
  const Operand operand = take_operand();
  if (operand.kind != kind) expected(kind == OperandKind::Register ? "a register" : "a uniform register", operand);
  require_no_sign(operand);
  require_no_suffix(operand);
  if (!operand.is_zero_register()) operation.result = place_register(operand, words, traits.writes);
}

void Decoder::result(int words) {
  place_result(uniform() ? OperandKind::UniformRegister : OperandKind::Register, words);
}

void Decoder::uniform_result(int words) { place_result(OperandKind::UniformRegister, words); }

const Source& Decoder::source(Type type, int words) { return add_source(take_operand(), type, words); }

const Source& Decoder::add_source(const Operand& operand, Type type, int words) {
  if (sources_ == operation.sources.size()) refuse("there are too many operands");
  if (type == Type::F64) words = std::max(words, 2);
  Source& source = operation.sources[sources_++];
  const size_t slot = slots_++;
  require_no_suffix(operand);
  apply_signs(operand, type, source);
  if (operand.is_zero_register()) return source;
  if (uniform() && operand.kind == OperandKind::Register) expected("a uniform register", operand);
  if (operand.is_register()) {
    source.table = Source::RegisterFile;
    source.offset = place_register(operand, words, traits.reads);
    if (operand.kind == OperandKind::Register && slot < traits.source_slots.size()) {
      traits.source_slots[slot] = operand.index;
    }
    return source;
  }
  std::vector<Literal> literal(words);
  if (operand.kind == OperandKind::Number) {
    const std::uint64_t bits = immediate_bits(operand, type);
    for (int word = 0; word < std::min(words, 2); ++word) literal[word].value = bits >> 32 * word;
  } else if (operand.kind == OperandKind::Constant && operand.terms.empty()) {
    if (*operand.value < 0 || *operand.value > 0xffff || *operand.value % 4 != 0) {
      expected("a constant at a multiple of 4 below 0x10000", operand);
    }
    const ConstantAddress address{static_cast<std::uint8_t>(operand.index), static_cast<std::uint32_t>(*operand.value)};
    traits.constant_operand = address;
    for (int word = 0; word < words; ++word) literal[word] = {address.offset + 4 * word, address.bank};
  } else {
    expected("a register, a number or a constant", operand);
  }
  source.offset = layout_.literal_row(literal) * sizeof(Row);
  return source;
}

std::uint64_t Decoder::immediate_bits(const Operand& operand, Type type) {
  const bool real = type != Type::Bits && type != Type::Integer;
  if (!real || operand.text.starts_with("0X")) {
    if (!operand.value || *operand.value < INT32_MIN || *operand.value > UINT32_MAX) {
      expected("a whole number of 32 bits", operand);
    }
    return static_cast<std::uint64_t>(*operand.value) << (type == Type::F64 ? 32 : 0);
  }
  const double first = parse_real(operand);
  const bool pair = (type == Type::F16x2 || type == Type::Bf16x2) && next_is(OperandKind::Number);
  const double second = pair ? parse_real(take_operand()) : first;
  if (low_word_ && (std::isnan(first) || std::isnan(second))) {
    const std::uint64_t field = *low_word_ >> 32;
    if (type == Type::F16 || type == Type::Bf16) return (field & 0xffff) * 0x10001;
    return type == Type::F64 ? field << 32 : field;
  }
  if (type == Type::F64) return std::bit_cast<std::uint64_t>(first);
  if (type == Type::F32) return std::bit_cast<std::uint32_t>(static_cast<float>(first));
  const FloatFormat format = type == Type::F16 || type == Type::F16x2 ? fp16 : bf16;
  return format.encode(first, Rounding::Nearest) << 16 | format.encode(second, Rounding::Nearest);
}

Predicate Decoder::place_predicate(const Operand& operand, std::vector<RegisterId>& record) const {
  if (!operand.is_predicate() || operand.negated || operand.absolute) expected("a predicate", operand);
  require_no_suffix(operand);
  Predicate predicate{.flip = static_cast<std::int8_t>(operand.inverted ? -1 : 0)};
  if (operand.index == Operand::true_predicate) return predicate;
  const bool vector = operand.kind == OperandKind::Predicate;
  if (vector && uniform()) expected("a uniform predicate", operand);
  predicate.index = operand.index + (vector ? 0 : Predicate::first_uniform);
  record.push_back(operand.index + (vector ? first_predicate : first_uniform_predicate));
  return predicate;
}

Predicate Decoder::predicate() {
  if (predicates_ == operation.predicates.size()) refuse("there are too many predicates");
  return operation.predicates[predicates_++] = place_predicate(take_operand(), traits.reads);
}

void Decoder::predicate_result() {
  if (predicate_results_ == operation.predicate_results.size()) refuse("there are too many predicates");
  const Operand operand = take_operand();
  require_no_sign(operand);
  const std::uint8_t index = place_predicate(operand, traits.writes).index;
  operation.predicate_results[predicate_results_++] = index == Predicate::always ? Predicate::discarded : index;
}

void Decoder::finish() {
  if (!statement_.modifiers.empty()) refuse("unsupported modifier " + excerpt("." + statement_.modifiers.front()));
  if (remaining() > 0) refuse("unexpected operand " + excerpt(peek().text));
  if (uniform() && traits.work != Work::SpecialRegister) traits.work = Work::Uniform;
  for (std::vector<RegisterId>* registers : {&traits.reads, &traits.writes}) {
    std::ranges::sort(*registers);
    registers->erase(std::ranges::unique(*registers).begin(), registers->end());
  }
}

}  // namespace warpline::isa
