#pragma once

#include "sim/engine/simulation.h"

namespace warpline::gpu {

/// A module that sleeps until the window in which it next has work, and then does all of that window's work at once.
/// Nothing that it does can reach an SM within the same window.
class WindowedModule : public sc_core::sc_module {
 public:
  /// Makes sure that the window which holds `cycle` is not slept through.
  void wake_for(Cycle cycle) {
    if (cycle >= alarm_) return;
    alarm_ = cycle / window_ * window_;
    notify_at(event_, alarm_);
  }

 protected:
  /// `patience` is how many delta cycles it lets pass, so that others finish the window first.
  WindowedModule(const sc_core::sc_module_name& name, Cycle window, int patience = 0)
      : sc_module(name), window_(window), patience_(patience) {
    SC_METHOD(activate);
    sensitive << event_;
    dont_initialize();
  }

  Cycle window() const { return window_; }

  /// Does the work of every cycle before `until`, and gives the next cycle with work.
  virtual Cycle advance(Cycle until) = 0;

 private:
  SC_HAS_PROCESS(WindowedModule);

  void activate() {
    if (waited_++ < patience_) return next_trigger(sc_core::SC_ZERO_TIME);
    waited_ = 0;
    Cycle next = never;
    Simulation::guarded([&] { next = advance(current_cycle() + window_); });
    alarm_ = never;
    wake_for(next);
  }

  Cycle window_, alarm_ = never;
  int patience_, waited_ = 0;
  sc_core::sc_event event_;
};

/// Places a model that has no process of its own in the module hierarchy. Its parent's process drives it.
template <class Model>
struct Component : sc_core::sc_module {
  template <class... Arguments>
  explicit Component(const sc_core::sc_module_name& name, const Arguments&... arguments)
      : sc_module(name), model(arguments...) {}

  Model model;
};

}  // namespace warpline::gpu
