#pragma once

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "sim/core/host.h"

namespace warpline {

/// Threads that do one short job together, again and again. Member 0 is the caller.
class Crew {
 public:
  /// `job` is given the member's number, and must not throw.
  Crew(int members, std::function<void(int)> job);
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  /// Returns when every member has done the job once.
  void run();

 private:
  void serve(int member);

  std::function<void(int)> job_;
  bool dismissed_ = false;
  alignas(host_line_bytes) std::atomic<int> rounds_ = 0;
  alignas(host_line_bytes) std::atomic<int> working_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace warpline
