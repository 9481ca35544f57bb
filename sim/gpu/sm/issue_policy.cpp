#include "sim/gpu/sm/issue_policy.h"

#include <map>

namespace warpline::gpu {
namespace {

class LooseRoundRobin final : public IssuePolicy {
 public:
  int pick(WarpMask eligible, const WarpPool& pool) override { return next_after(eligible, pool.last); }
};

/// Stays with one warp while it can issue, then takes the oldest or the youngest. As on an H100, a warp that yields
/// goes behind the others of its block.
template <bool Oldest>
class GreedyThenByAge final : public IssuePolicy {
 public:
  void admit(int position, std::int64_t block) override {
    places_[position] = {Oldest ? block : -block, Oldest ? ++back_ : --front_};
  }

  int pick(WarpMask eligible, const WarpPool& pool) override {
    if (pool.last_yielded) places_[pool.last].second = ++back_;
    if ((eligible & warp_bit(pool.last)) != 0 && !pool.last_yielded) return pool.last;
    int first = std::countr_zero(eligible);
    while ((eligible &= eligible - 1) != 0) {
      const int position = std::countr_zero(eligible);
      first = places_[position] < places_[first] ? position : first;
    }
    return first;
  }

 private:
  std::int64_t front_ = 0, back_ = 0;
  std::array<std::pair<std::int64_t, std::int64_t>, max_dispatcher_warps> places_{};  ///< of its block, and within that
};

/// Round-robin within a small active set. A warp that parks makes way for one that is ready, so that the warps reach
/// their long waits at different times.
class TwoLevel final : public IssuePolicy {
 public:
  explicit TwoLevel(const DispatcherConfig& config) : size_(config.active_warps) {}

  int pick(WarpMask eligible, const WarpPool& pool) override {
    active_ &= pool.resident & ~pool.parked;
    for (int room = size_ - std::popcount(active_); room > 0 && (eligible & ~active_) != 0; --room) {
      last_admitted_ = next_after(eligible & ~active_, last_admitted_);
      active_ |= warp_bit(last_admitted_);
    }
    return (eligible & active_) != 0 ? next_after(eligible & active_, pool.last) : nobody;
  }

 private:
  int size_, last_admitted_ = max_dispatcher_warps - 1;
  WarpMask active_ = 0;
};

std::map<std::string, IssuePolicyMaker>& issue_policies() {
  static std::map<std::string, IssuePolicyMaker> policies{
      {"loose-round-robin", [](const auto&) { return std::make_unique<LooseRoundRobin>(); }},
      {"greedy-then-oldest", [](const auto&) { return std::make_unique<GreedyThenByAge<true>>(); }},
      {"greedy-then-youngest", [](const auto&) { return std::make_unique<GreedyThenByAge<false>>(); }},
      {"two-level", [](const auto& config) { return std::make_unique<TwoLevel>(config); }},
  };
  return policies;
}

}  // namespace

void register_issue_policy(std::string name, IssuePolicyMaker make) {
  issue_policies()[std::move(name)] = std::move(make);
}

std::vector<std::string> issue_policy_names() {
  std::vector<std::string> names;
  for (const auto& [name, make] : issue_policies()) names.push_back(name);
  return names;
}

std::unique_ptr<IssuePolicy> make_issue_policy(const DispatcherConfig& config) {
  return issue_policies().at(config.policy)(config);
}

}  // namespace warpline::gpu
