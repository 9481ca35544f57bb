#include "validation/conformance/forms.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <set>
#include <sstream>

#include "validation/conformance/operands.h"

namespace warpline::conformance {
namespace {

/// The registers named by a prefix and a digit. Those with an operand kind are loaded; the others are results.
struct Family {
  std::string_view prefix, type;
  std::optional<OperandKind> operand;
};

constexpr std::array<Family, 15> families{{
    {"i", "b32", OperandKind::Int32},
    {"s", "b16", OperandKind::Int32},
    {"l", "b64", OperandKind::Int64},
    {"n", "b32", OperandKind::Count},
    {"f", "b32", OperandKind::Fp32},
    {"d", "b64", OperandKind::Fp64},
    {"hh", "b32", OperandKind::Fp16Pair},
    {"h", "b16", OperandKind::Fp16Pair},
    {"bb", "b32", OperandKind::Bf16Pair},
    {"b", "b16", OperandKind::Bf16Pair},
    {"p", "pred", OperandKind::Predicate},
    {"x", "b32"},
    {"y", "b64"},
    {"z", "b16"},
    {"q", "pred"},
}};

struct Register {
  const Family* family;
  std::string name;
};

std::vector<Register> registers_in(std::string ptx) {
  std::ranges::replace_if(ptx, [](unsigned char c) { return !std::isalnum(c) && c != '.'; }, ' ');
  std::istringstream stream(ptx);
  std::set<std::string> words;
  for (std::string word; stream >> word;) words.insert(word.substr(0, word.find('.')));

  std::vector<Register> registers;
  for (const std::string& word : words)
    for (const Family& family : families)
      if (!word.empty() && std::isdigit(word.back()) && word.substr(0, word.size() - 1) == family.prefix)
        registers.push_back({&family, word});
  return registers;
}

void expand(const std::string& line, int target, std::vector<Form>& forms) {
  const std::size_t open = line.find('('), close = line.find(')');
  if (open == std::string::npos) {
    const auto results = std::ranges::count_if(registers_in(line), [](auto& r) { return !r.family->operand; });
    forms.push_back({line, target, static_cast<int>(results)});
    return;
  }
  for (std::size_t from = open + 1, to = 0; from <= close; from = to + 1) {
    to = std::min(line.find('|', from), close);
    expand(line.substr(0, open) + line.substr(from, to - from) + line.substr(close + 1), target, forms);
  }
}

// What a form does not use, ptxas drops.
constexpr std::string_view prologue = R"((.param .b64 operands, .param .b64 results, .param .b64 scratch) {
.reg .b32 block, lane, thread, word, shared, shared0, u<3>;
.reg .b64 offset, in, out, global, global0;
mov.b32 block, %ctaid.x; mov.b32 lane, %tid.x; mad.lo.u32 thread, block, 32, lane;
mul.wide.u32 offset, thread, 8;
ld.param.b64 in, [operands]; add.u64 in, in, offset;
ld.param.b64 out, [results]; add.u64 out, out, offset;
ld.param.b64 global0, [scratch]; mad.wide.u32 global0, block, 512, global0; mad.wide.u32 global, lane, 16, global0;
mov.b32 shared0, tile; mad.lo.u32 shared, lane, 16, shared0;
mul.lo.u32 u0, block, 0x9e3779b1; mul.lo.u32 u1, block, 0x85ebca6b; mul.lo.u32 u2, block, 0xc2b2ae35;
)";

std::string kernel(const Form& form, std::size_t index) {
  std::string loads, stores;
  int stored = 0;
  for (const auto& [family, name] : registers_in(form.ptx)) {
    const bool predicate = family->type == "pred";
    loads += fmt::format(".reg .{} {};\n", family->type, name);
    if (family->operand) {
      const int at = (static_cast<int>(*family->operand) * operands_of_a_kind + name.back() - '0') * threads * 8;
      loads += predicate ? fmt::format("ld.global.b32 word, [in+{}]; setp.ne.b32 {}, word, 0;\n", at, name)
                         : fmt::format("ld.global.{} {}, [in+{}];\n", family->type, name, at);
    } else {
      const int at = stored++ * threads * 8;
      stores += predicate ? fmt::format("selp.b32 word, 1, 0, {}; st.global.b32 [out+{}], word;\n", name, at)
                          : fmt::format("st.global.{} [out+{}], {};\n", family->type, at, name);
    }
  }
  return fmt::format(".entry {}{}{}{};\n{}}}\n", kernel_name(index), prologue, loads, form.ptx, stores);
}

}  // namespace

std::vector<Form> expand_forms(std::string_view text) {
  std::vector<Form> forms;
  std::istringstream lines{std::string(text)};
  int target = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("[sm_")) {
      target = std::stoi(line.substr(4));
    } else if (!line.empty() && line.front() != '#') {
      expand(line, target, forms);
    }
  }
  return forms;
}

std::string kernel_name(std::size_t index) { return fmt::format("form{}", index); }

std::string ptx_module(std::span<const Form> forms, int target) {
  std::string ptx =
      fmt::format(".version 8.4\n.target sm_{}\n.address_size 64\n.shared .align 16 .b8 tile[512];\n", target);
  for (std::size_t index = 0; index < forms.size(); ++index)
    if (forms[index].first_target <= target) ptx += kernel(forms[index], index);
  return ptx;
}

}  // namespace warpline::conformance
