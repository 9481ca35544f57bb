#include "sim/gpu/sm/load_store_unit.h"

namespace warpline::gpu {
namespace {

/// Stands in for no limit, and keeps a token's count of holders in range.
constexpr int most_outstanding = Token::max_holders / 2;

}  // namespace

LoadStoreUnit::LoadStoreUnit(const GpuConfig& config, Outstanding& outstanding)
    : config_(config),
      outstanding_(outstanding),
      max_misses_(config.has_plain_memory() ? most_outstanding : config.l1.max_misses),
      max_writes_(config.has_plain_memory() ? most_outstanding : config.l1.max_writes),
      hit_latency_(config.has_plain_memory() ? 0 : config.l1.latency),
      l1_(config.has_plain_memory() ? 0 : config.l1.size / line_bytes, config.l1.ways),
      queues_(config.sm.dispatchers.count) {}

void LoadStoreUnit::prepare_for(const Occupancy& occupancy) {
  if (config_.has_plain_memory()) return;
  const std::uint64_t step = config_.l1.carve_out_step;
  // For a kernel without shared memory, the driver leaves room for the reserved part of as many blocks as an SM can
  // hold.
  const bool has_own = occupancy.block.shared_bytes > config_.sm.shared.reserved;
  const std::uint64_t needed = (has_own ? occupancy.blocks : config_.sm.max_blocks) * occupancy.block.shared_bytes;
  const std::int64_t carved = step == 0 ? 0 : needed < step ? std::bit_ceil(needed) : round_up(needed, step);
  l1_.reset(std::max<std::int64_t>(0, config_.l1.size - std::min(carved, config_.sm.shared.size)) / line_bytes);
}

void LoadStoreUnit::issue(WarpSlot& warp, int dispatcher, const Step& step, Cycle now) {
  const InstructionTiming& timing = *warp.head;
  const Stall reason = step.lines > 0 ? Stall::LongScoreboard : Stall::ShortScoreboard;
  Queue& queue = queues_[dispatcher];
  const Cycle sent = std::max(now, queue.port_free_at);
  queue.port_free_at = sent + timing.send_cycles;
  Instruction instruction{.timing = &timing,
                          .results = {&warp, timing.results(), warp.join_group(timing), reason},
                          .sources = {&warp, timing.sources(), tokens::none, reason},
                          .sent = sent,
                          .dispatcher = dispatcher,
                          .passes = step.passes,
                          .lines = step.lines};
  ++queue.entered;
  if (step.lines == 0 && waiting_.empty()) {
    const Cycle start = take_turn(instruction, now);
    instruction.results.last_until(start + result_latency(instruction));
    instruction.sources.last_until(start + timing.latency);
  } else {
    const LineAccess* const lines = warp.lines.data() + std::exchange(warp.next_line, warp.next_line + step.lines);
    instruction.results.begin(now);
    instruction.sources.begin(now);
    instruction.wait = outstanding_.open(instruction.results, hit_latency_);
    if (!waiting_.empty() || !advance(instruction, lines, now)) {
      waiting_.push_back(instruction);
      waiting_lines_.insert(waiting_lines_.end(), lines, lines + step.lines);
    }
  }
  warp.dispatcher->occupy(Pipe::LoadStore, queue.room_at(config_.sm.load_store.queue), now);
}

void LoadStoreUnit::resume(Cycle now) {
  auto instruction = waiting_.begin();
  size_t lines_done = 0;
  for (; instruction != waiting_.end() && advance(*instruction, waiting_lines_.data() + lines_done, now);
       ++instruction) {
    lines_done += instruction->lines;
    const Cycle room = queues_[instruction->dispatcher].room_at(config_.sm.load_store.queue);
    instruction->results.warp->dispatcher->reopen(Pipe::LoadStore, room, now);
  }
  waiting_.erase(waiting_.begin(), instruction);
  waiting_lines_.erase(waiting_lines_.begin(), waiting_lines_.begin() + lines_done);
}

bool LoadStoreUnit::advance(Instruction& instruction, const LineAccess* lines, Cycle now) {
  const InstructionTiming& timing = *instruction.timing;
  Request request{.sent = now,
                  .counters = &instruction.results.warp->run->memory,
                  .kind = timing.access_kind,
                  .returns_data = timing.returns_data,
                  .floating_point = timing.floating_point};

  if (outstanding_.waits() > most_outstanding && outstanding_.reads() + outstanding_.writes() > 0) return false;
  // The turn may be split by waits for room; each part takes its share of the passes.
  const int first = instruction.lines_done;
  const auto passes_until = [&](int line) { return line == 0 ? 0 : instruction.passes * line / instruction.lines; };
  const Cycle turn = std::max(now, free_at_) - passes_until(first);
  const Cycle start = std::max(turn, instruction.sent);
  for (int& line = instruction.lines_done; line < instruction.lines; ++line) {
    request.access = lines[line];
    request.departs = start + passes_until(line);
    if (request.kind == AccessKind::Read ? read(instruction, request) : write(instruction, request)) continue;
    free_at_ = turn + passes_until(line);
    return false;
  }
  free_at_ = turn;
  take_turn(instruction, turn);
  outstanding_.close(instruction.wait, std::max(now, start + result_latency(instruction)), now);
  instruction.sources.end_at(std::max(now, start + timing.latency), now);
  return true;
}

bool LoadStoreUnit::read(const Instruction& instruction, const Request& request) {
  const SectorMask wanted = request.access.sectors;
  memory::SectorCache::Line uncached{};
  auto& line = l1_.has_capacity() && !instruction.timing->bypasses_l1 ? l1_.touch(request.access.line) : uncached;
  const SectorMask missing = wanted & ~line.present;
  if (missing != 0 && outstanding_.reads() >= max_misses_) return false;

  if (line.arriving != 0 && !outstanding_.is_unanswered(line.fill)) line.arriving = 0;
  if ((wanted & line.arriving) != 0) outstanding_.depend(instruction.wait, line.fill);
  if (missing != 0) {
    Request miss = request;
    miss.access.sectors = missing;
    line.fill = outstanding_.send(miss);
    line.present |= missing;
    line.arriving |= missing;
    outstanding_.depend(instruction.wait, line.fill);
  }
  SmCounters& counters = instruction.results.warp->run->sm;
  counters.l1_sectors += sector_count(wanted);
  counters.l1_hits += sector_count(wanted & ~missing);
  return true;
}

bool LoadStoreUnit::write(const Instruction& instruction, const Request& request) {
  if (outstanding_.writes() >= max_writes_) return false;
  outstanding_.depend(instruction.wait, outstanding_.send(request));
  const LineAccess& access = request.access;
  SmCounters& counters = instruction.results.warp->run->sm;
  counters.l1_sectors += sector_count(access.sectors);
  if (!l1_.has_capacity()) return true;

  const bool stays = request.kind == AccessKind::Write && !instruction.timing->bypasses_l1;
  if (stays && config_.l1.allocate_on_write) {
    auto& line = l1_.touch(access.line);
    counters.l1_hits += sector_count(access.sectors & line.present);
    line.present |= access.sectors;
  } else if (auto* line = l1_.find(access.line, access.line)) {
    line->present &= ~access.sectors;
    line->arriving &= ~access.sectors;
  }
  return true;
}

Cycle LoadStoreUnit::take_turn(const Instruction& instruction, Cycle earliest) {
  const Cycle turn = std::max(earliest, free_at_);
  free_at_ = turn + instruction.passes;
  // One that its dispatcher is slow to send is served late, but does not hold up those of other dispatchers.
  const Cycle start = std::max(turn, instruction.sent);
  Queue& queue = queues_[instruction.dispatcher];
  queue.served_at[queue.served++ % queue.served_at.size()] = start + instruction.passes;
  return start;
}

Cycle LoadStoreUnit::result_latency(const Instruction& instruction) const {
  const Cycle extra_passes =
      (instruction.passes - instruction.timing->pipe_cycles) * config_.sm.load_store.conflict_latency;
  if (instruction.lines > 0) return hit_latency_ + extra_passes;
  const bool shuffles = instruction.timing->action == InstructionTiming::Action::Shuffle;
  return (shuffles ? config_.sm.load_store.shuffle_latency : config_.sm.shared.latency) + extra_passes;
}

}  // namespace warpline::gpu
