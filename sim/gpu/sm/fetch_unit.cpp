#include "sim/gpu/sm/fetch_unit.h"

namespace warpline::gpu {
namespace {

constexpr int fetch_ways = 4;
constexpr SectorMask whole_line = 0xf;
constexpr std::array<TokenId, 1> only_next_issue{tokens::next_issue};

}  // namespace

FetchUnit::FetchUnit(const GpuConfig& config, Outstanding& outstanding)
    : config_(config.fetch),
      outstanding_(outstanding),
      code_(config.has_plain_memory() ? 0 : config.fetch.code_size / line_bytes, fetch_ways),
      constants_(config.fetch.constant_size / constant_line_bytes, fetch_ways),
      second_(config.has_plain_memory() ? 0 : config.fetch.size / config.fetch.constant_block, fetch_ways) {}

void FetchUnit::forget_all() {
  code_.clear();
  constants_.clear();
  second_.clear();
}

void FetchUnit::fetch_code(WarpSlot& warp, Cycle now) {
  const std::uint32_t line = warp.fetched_line = warp.head->index / PreparedKernel::instructions_per_line;
  if (code_.has_capacity()) hold_next_issue(warp, code_line(*warp.run, line, now), Stall::NoInstruction, now);
}

void FetchUnit::fetch_operand(WarpSlot& warp, Cycle now) {
  warp.constant_line = warp.head->constant_line;
  hold_next_issue(warp, constant_line(warp, warp.constant_line, now), Stall::ImcMiss, now);
}

void FetchUnit::hold_next_issue(WarpSlot& warp, Arrival arrival, Stall reason, Cycle now) {
  if (arrival.cycle > now || arrival.ticket != 0)
    hold_until({&warp, only_next_issue, tokens::none, reason}, arrival, 0, now);
}

void FetchUnit::load_constants(const Hold& results, std::span<const LineAccess> lines, Cycle latency, Cycle now) {
  for (const LineAccess& access : lines)
    hold_until(results, constant_line(*results.warp, access.line, now), latency, now);
}

FetchUnit::Arrival FetchUnit::code_line(KernelRun& run, std::uint32_t line, Cycle now) {
  const PreparedKernel& kernel = *run.kernel;
  const auto ask_for = [&](std::uint32_t wanted) -> memory::SectorCache::Line& {
    auto& entry = code_.touch(kernel.code_line + wanted);
    if (entry.present == 0) {
      code_port_free_at_ = std::max(now, code_port_free_at_) + config_.line_cycles;
      entry.present = entry.arriving = 1;
      entry.fill = code_port_free_at_ - config_.line_cycles + config_.latency;
    }
    return entry;
  };
  auto& entry = ask_for(line);
  Arrival arrival{entry.fill, 0};
  if (entry.arriving == 0) return arrival;

  // The second cache streams code in far ahead of its use, so only the first miss in a long stretch waits for memory.
  const auto stretch = static_cast<std::uint32_t>(std::max<std::int64_t>(config_.size / line_bytes / 2, 1));
  if (line >= config_.preloaded_code / line_bytes)
    arrival.ticket = second_level(run, kernel.code_line + line / stretch * stretch, now);
  entry.arriving = arrival.ticket != 0;
  const std::uint32_t end = std::min(line + 1 + config_.prefetch_lines, kernel.code_lines());
  for (std::uint32_t ahead = line + 1; ahead < end; ++ahead) ask_for(ahead);
  return arrival;
}

FetchUnit::Arrival FetchUnit::constant_line(const WarpSlot& warp, std::uint32_t line, Cycle now) {
  auto& entry = constants_.touch(line);
  const std::int64_t address = std::int64_t{line} * constant_line_bytes;
  if (entry.present == 0) {
    ++warp.share->constant_misses;
    entry.present = 1;
    entry.arriving = address >= config_.preloaded_constants;
    entry.fill = now + config_.latency;
  }
  if (entry.arriving == 0) return {entry.fill, 0};
  const std::int64_t block = address / config_.constant_block * config_.constant_block;
  const Outstanding::Ticket ticket =
      second_level(*warp.run, warp.run->kernel->constants_line() + block / line_bytes, now);
  entry.arriving = ticket != 0;
  return {entry.fill, ticket};
}

Outstanding::Ticket FetchUnit::second_level(KernelRun& run, std::uint32_t line, Cycle now) {
  if (!second_.has_capacity()) return 0;
  auto& entry = second_.touch(line);
  if (entry.present == 0) {
    entry.present = whole_line;
    entry.fill =
        outstanding_.send({.sent = now, .departs = now, .counters = &run.memory, .access = {line, whole_line}});
  }
  return outstanding_.is_unanswered(entry.fill) ? entry.fill : 0;
}

void FetchUnit::hold_until(const Hold& hold, Arrival arrival, Cycle latency, Cycle now) {
  if (arrival.ticket == 0) return hold.last_until(arrival.cycle + latency);
  const Outstanding::WaitId wait = outstanding_.open(hold, config_.latency + latency, now);
  outstanding_.depend(wait, arrival.ticket);
  outstanding_.close(wait, arrival.cycle + latency, now);
}

}  // namespace warpline::gpu
