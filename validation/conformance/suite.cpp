#include "validation/conformance/suite.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <sstream>

#include "sim/core/error.h"
#include "sim/core/files.h"
#include "sim/toolkit/tools.h"
#include "validation/conformance/operands.h"

namespace warpline::conformance {
namespace {

constexpr std::string_view record_header = "warpline conformance record, format 1";
constexpr int hash_digits = 8;

}  // namespace

std::string assemble_forms(std::span<const Form> forms, int target) {
  return toolkit::assemble(ptx_module(forms, target), fmt::format("sm_{}", target), "the conformance forms");
}

Record run_forms(Device& device, const Code& code, std::span<const Form> forms, int target) {
  const auto allocate = [&](std::uint64_t bytes) { return device.allocate(bytes, MemoryKind::Device).value(); };
  constexpr std::uint64_t result_bytes = threads * sizeof(std::uint64_t);
  const std::vector<std::uint64_t> operands = make_operands();
  const std::array buffers{allocate(std::span(operands).size_bytes()), allocate(most_results * result_bytes),
                           allocate(threads * scratch_bytes)};
  device.write(buffers[0], std::as_bytes(std::span(operands)));

  const auto parameters = std::as_bytes(std::span(buffers));
  Launch launch{.module = device.load(code),
                .shape = {.grid = {threads / 32}, .block = {32}},
                .parameters = {parameters.begin(), parameters.end()}};
  Record record;
  for (std::size_t index = 0; index < forms.size(); ++index) {
    if (forms[index].first_target > target) continue;
    std::vector<std::byte> results(forms[index].results * result_bytes);
    launch.kernel = kernel_name(index);
    device.fill(buffers[1], 0, results.size(), {});
    device.launch(launch, {});
    device.read(buffers[1], results);
    record[forms[index].ptx] = static_cast<std::uint32_t>(XXH3_64bits(results.data(), results.size()));
  }
  return record;
}

std::string format_record(const Record& record, const std::string& device) {
  std::string text = fmt::format("{}\n# {}\n", record_header, device);
  for (const auto& [ptx, hash] : record) text += fmt::format("{:0{}x} {}\n", hash, hash_digits, ptx);
  return text;
}

Record read_record(const std::filesystem::path& file) {
  std::istringstream lines(read_file(file));
  std::string line;
  if (!std::getline(lines, line) || line != record_header)
    throw InputError(fmt::format("{} does not start with '{}'", file.string(), record_header));
  Record record;
  while (std::getline(lines, line))
    if (!line.starts_with('#')) record[line.substr(hash_digits + 1)] = std::stoul(line, nullptr, 16);
  return record;
}

}  // namespace warpline::conformance
