#include "sim/gpu/sm/fetch_unit.h"

namespace warpline::gpu {
namespace {

constexpr int fetch_ways = 4;
constexpr SectorMask whole_line = 0xf;
constexpr std::array<TokenId, 1> only_next_issue{tokens::next_issue};

}  // namespace

FetchUnit::FetchUnit(const GpuConfig& config, Outstanding& outstanding)
    : config_(config.fetch),
      misses_(config.fetch.size >= line_bytes && !config.has_plain_memory()),
      outstanding_(outstanding),
      constants_(config.fetch.constant_size / constant_line_bytes, fetch_ways),
      second_(misses_ ? config.fetch.size / line_bytes : 0, fetch_ways) {}

void FetchUnit::forget_all() {
  constants_.clear();
  second_.clear();
}

void FetchUnit::fetch_code(WarpSlot& warp, Cycle now) {
  const std::uint32_t line = warp.head->index / PreparedKernel::instructions_per_line;
  const bool follows = std::exchange(warp.fetched_line, line) + 1 == line;
  if (!misses_) return;
  const PreparedKernel& kernel = *warp.run->kernel;
  if (const Outstanding::Ticket ticket = request(*warp.run, kernel.code_line + line, now)) {
    const Hold hold{&warp, only_next_issue, tokens::none, Stall::NoInstruction};
    hold.begin(now);
    const Outstanding::WaitId wait = outstanding_.open(hold, 0);
    outstanding_.depend(wait, ticket);
    outstanding_.close(wait, now, now);
  }
  // Running straight on, all but the farthest of the lines ahead have been asked for already.
  const std::uint32_t last = line + config_.prefetch_lines;
  for (std::uint32_t ahead = follows ? last : line + 1; ahead <= last && ahead < kernel.code_lines(); ++ahead) {
    request(*warp.run, kernel.code_line + ahead, now);
  }
}

void FetchUnit::fetch_operand(WarpSlot& warp, Cycle now) {
  const LineAccess line{warp.constant_line = warp.head->constant_line};
  load_constants({&warp, only_next_issue, tokens::none, Stall::ImcMiss}, {&line, 1}, 0, now);
}

void FetchUnit::load_constants(const Hold& results, std::span<const LineAccess> lines, Cycle latency, Cycle now) {
  constexpr std::uint32_t lines_in_bank = (1 << 16) / constant_line_bytes;
  KernelRun& run = *results.warp->run;
  std::optional<Outstanding::WaitId> wait;
  Cycle here = now;
  for (const LineAccess& access : lines) {
    auto& line = constants_.touch(access.line);
    if (line.present == 0) {
      ++run.sm.constant_misses;
      line.present = line.arriving = 1;
      line.fill = now + config_.latency;
    }
    here = std::max(here, line.fill);
    // A launch brings bank 0, which holds its parameters, with it.
    if (line.arriving == 0 || !misses_ || access.line < lines_in_bank) continue;
    const Outstanding::Ticket ticket =
        request(run, run.kernel->constants_line() + access.line * constant_line_bytes / line_bytes, now);
    line.arriving = ticket != 0;
    if (ticket == 0) continue;
    if (!wait) {
      results.begin(now);
      wait = outstanding_.open(results, config_.latency + latency);
    }
    outstanding_.depend(*wait, ticket);
  }
  if (wait) {
    outstanding_.close(*wait, here + latency, now);
  } else {
    results.last_until(here + latency);
  }
}

Outstanding::Ticket FetchUnit::request(KernelRun& run, std::uint32_t number, Cycle now) {
  auto& line = second_.touch(number);
  if (line.present == 0) {
    line.present = whole_line;
    line.fill =
        outstanding_.send({.sent = now, .departs = now, .counters = &run.memory, .access = {number, whole_line}});
  }
  if (line.fill != 0 && !outstanding_.is_unanswered(line.fill)) line.fill = 0;
  return line.fill;
}

}  // namespace warpline::gpu
