// Tells a deadlock from a long wait. While memory does not change, each warp's future depends on nothing but itself, so
// a copy of it can be run ahead. If no copy ever changes memory or exits, neither will any warp.
#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <cstring>
#include <map>
#include <set>
#include <thread>
#include <utility>

#include "isa/instructions/addressing.h"
#include "isa/warp.h"

namespace warpline::isa {

/// A copy of a warp, run ahead with no effect on anything else.
class Rehearsal {
 public:
  explicit Rehearsal(const Warp& warp) : block_(*warp.block), program_(block_.grid().program()) {
    static_cast<WarpContext&>(copy_) = warp;
    const Row* rows = warp.rows_.get();
    rows_.assign(rows, rows + program_.register_rows + warp.stack.size());
    copy_.tables[Source::RegisterFile] = reinterpret_cast<std::byte*>(rows_.data());
    copy_.stack = std::span(rows_).subspan(program_.register_rows);
    queue_ = std::exchange(block_.queue, nullptr);
    // A warp that is about to be released can only be judged from the far side of the barrier.
    waits_at_barrier = warp.state() == WarpState::AtBarrier && block_.waits(warp.index);
    meets_barrier = waits_at_barrier;
    if (warp.state() == WarpState::AtBarrier) copy_.resume(block_);
  }
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  ~Rehearsal() { block_.queue = queue_; }

  static const Block& block_of(const Warp& warp) { return *warp.block; }
  static int index_of(const Warp& warp) { return warp.index; }

  /// True if the warp loops for ever without changing memory, given that every barrier opens.
  bool loops() {
    try {
      for (int length = shortest; length <= longest; length *= 8) {
        if (!run(length, [] { return false; })) return false;
        if (repeats(length)) return !watches_clock() || outlasts_every_timeout(length);
        if (progressed_) return false;
      }
    } catch (const Fault&) {
      return false;  // The warp itself will get there.
    }
    return false;
  }

  /// The instruction that best shows what the loop waits for.
  std::uint32_t polling_instruction() const {
    const auto polls = std::ranges::find_if(
        visited_, [&](std::uint32_t at) { return traits(at).timed && traits(at).space != Space::None; });
    return polls != visited_.end() ? *polls : *visited_.rbegin();
  }

  bool waits_at_barrier = false;
  bool meets_barrier = false;  ///< before it did anything else of note

 private:
  static constexpr int shortest = 64, longest = 1 << 15;
  using RegisterSet = std::bitset<register_ids>;

  const Traits& traits(std::uint32_t instruction) const { return program_.instructions[instruction].traits(); }

  /// False if the warp made progress.
  template <class Stop>
  bool run(int steps, Stop stop) {
    visited_.clear();
    for (int step = 0; step < steps; ++step) {
      visited_.insert(copy_.next());
      progressed_ = !step_in_vain();
      if (progressed_) return false;
      if (stop()) break;
    }
    return true;
  }

  bool step_in_vain() {
    if (copy_.state() != WarpState::Running) return false;
    const Traits& about = traits(copy_.next());
    const Operation& operation = copy_.code[copy_.next()];
    const LaneMask lanes = copy_.lanes_of(operation);
    const bool system_call = about.work == Work::Branch && about.timed;
    if (lanes != 0 && (system_call || about.work == Work::AsyncCopy)) return false;
    if (about.work == Work::Store || about.work == Work::Atomic) return write_in_vain(operation, lanes);
    const LaneMask live = copy_.paths.live;
    copy_.step();
    if (copy_.state() == WarpState::AtBarrier) {
      if (copy_.barrier_request().kind == BarrierRequest::Kind::Arrive) return false;
      meets_barrier = true;
      copy_.resume(block_);
    }
    return copy_.paths.live == live;
  }

  /// Runs a store or atomic, sees whether it changed anything, and takes it back.
  bool write_in_vain(const Operation& operation, LaneMask lanes) {
    const auto form = operation.form<MemoryForm>();
    OrderedAccess access;
    locate_lanes(copy_, operation, form, lanes, access);
    std::array<std::array<std::byte, 16>, warp_size> before{};
    for_each_lane(access.lanes, [&](int lane) { access.read(lane, before[lane].data()); });
    copy_.step();
    bool same = true;
    for_each_lane(access.lanes, [&](int lane) {
      std::array<std::byte, 16> after{};
      access.read(lane, after.data());
      same = same && after == before[lane];
      access.write(lane, before[lane].data());
    });
    return same;
  }

  /// The registers that can affect where the given instructions go or what they write; none if other warps' votes can.
  std::optional<RegisterSet> deciding_registers(const std::set<std::uint32_t>& instructions) const {
    RegisterSet deciding;
    for (RegisterSet before = ~deciding; before != deciding;) {
      before = deciding;
      for (const std::uint32_t at : instructions) {
        const Traits& about = traits(at);
        const bool needed = std::ranges::any_of(about.writes, [&](RegisterId id) { return deciding[id]; });
        if (needed && about.reads_outside_memory && !about.timed) return std::nullopt;
        const bool acts = about.work == Work::Branch || about.work == Work::Barrier || about.space != Space::None;
        if (!needed && !acts) continue;
        for (const RegisterId id : about.reads) deciding.set(id);
      }
    }
    return deciding;
  }

  std::vector<std::uint32_t> values_of(const RegisterSet& registers) const {
    std::vector<std::uint32_t> values;
    for (RegisterId id = 0; id < register_ids; ++id) {
      if (!registers[id]) continue;
      if (id >= first_predicate) {
        values.push_back(copy_.predicates[id - first_predicate]);
      } else {
        const Row& row =
            rows_[id < first_uniform_register ? id : program_.first_uniform_row + id - first_uniform_register];
        values.insert(values.end(), row.begin(), row.end());
      }
    }
    return values;
  }

  /// Whether, within the instructions just seen, the warp comes back to its present state.
  bool repeats(int steps) {
    const std::set<std::uint32_t> loop = visited_;
    const auto deciding = deciding_registers(loop);
    if (!deciding) return false;
    const Paths paths = copy_.paths;
    const std::vector<std::uint32_t> values = values_of(*deciding);
    bool back = false;
    run(steps, [&] { return back = copy_.paths == paths && values_of(*deciding) == values; });
    return back && std::ranges::includes(loop, visited_);
  }

  bool watches_clock() const {
    return std::ranges::any_of(visited_,
                               [&](std::uint32_t at) { return traits(at).reads_outside_memory && traits(at).timed; });
  }

  /// The clock stands still in a rehearsal. A loop that polls memory may read it to back off or to give up; to tell
  /// which, move it on by ever larger steps.
  bool outlasts_every_timeout(int steps) {
    if (traits(polling_instruction()).space == Space::None) return false;
    for (std::uint64_t leap = 3 << 6; leap < std::uint64_t{1} << 58; leap <<= 4) {
      copy_.set_time(copy_.cycle + static_cast<Cycle>(leap), copy_.nanoseconds + leap);
      if (!run(steps, [] { return false; }) || !repeats(steps)) return false;
    }
    return true;
  }

  Block& block_;
  const Program& program_;
  OrderedQueue* queue_ = nullptr;
  Warp copy_;
  std::vector<Row> rows_;
  std::set<std::uint32_t> visited_;
  bool progressed_ = false;
};

namespace {

std::optional<std::string> find_deadlock(std::span<Warp* const> live_warps, std::uint64_t blocks_not_started) {
  struct Verdict {
    bool would_pass_barrier = false;  ///< some warp has work to do beyond a barrier
    bool withheld = false;            ///< some warp spins and never comes to one
    bool may_arrive = false;          ///< some warp is on its way to one
    bool counted = false;             ///< that barrier may not need the whole block
  };
  struct Spinners {
    int warps = 0;
    const Warp* first = nullptr;
  };
  std::map<const Block*, Verdict> blocks;
  std::map<std::string, Spinners> spinners;
  for (const Warp* warp : live_warps) {
    if (warp->state() == WarpState::Exited) return std::nullopt;
    Rehearsal rehearsal(*warp);
    const bool loops = rehearsal.loops();
    if (!loops && !rehearsal.waits_at_barrier) return std::nullopt;
    const Block& block = Rehearsal::block_of(*warp);
    Verdict& verdict = blocks[&block];
    verdict.would_pass_barrier |= !loops;
    verdict.counted |= !loops && warp->barrier_request().warps != 0;
    verdict.withheld |= !rehearsal.meets_barrier;
    verdict.may_arrive |= rehearsal.meets_barrier && loops;
    if (!loops) continue;
    Spinners& here = spinners[block.grid().describe(rehearsal.polling_instruction())];
    if (here.warps++ == 0) here.first = warp;
  }
  for (const auto& [block, verdict] : blocks) {
    if (verdict.would_pass_barrier && (!verdict.withheld || (verdict.counted && verdict.may_arrive)))
      return std::nullopt;
  }
  if (spinners.empty()) return std::nullopt;

  std::string message = "deadlock: every warp that can run is in a loop that nothing can end";
  for (const auto& [place, here] : spinners) {
    message += fmt::format("\n  {} warp{} at {}; the first is warp {} of block {}", here.warps,
                           here.warps == 1 ? " spins" : "s spin", place, Rehearsal::index_of(*here.first),
                           to_string(Rehearsal::block_of(*here.first).index()));
  }
  if (blocks_not_started > 0) {
    message += fmt::format(
        "\n  {} more block{} cannot start until one of these {} ends; blocks that wait for each other "
        "must all fit on the GPU at once",
        blocks_not_started, blocks_not_started == 1 ? "" : "s", blocks.size());
  }
  return message;
}

}  // namespace

void check_progress(std::span<Warp* const> live_warps, std::uint64_t blocks_not_started,
                    const std::function<bool()>& run_others) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 3s;
  while (const std::optional<std::string> deadlock = find_deadlock(live_warps, blocks_not_started)) {
    if (run_others && run_others()) continue;
    const bool host_may_help = Rehearsal::block_of(*live_warps[0]).grid().memory().shared_with_host();
    if (!host_may_help || std::chrono::steady_clock::now() > deadline) throw Fault(Fault::Kind::Deadlock, *deadlock);
    std::this_thread::sleep_for(20ms);
  }
}

}  // namespace warpline::isa
