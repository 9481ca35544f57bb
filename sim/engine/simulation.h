#pragma once

#include <exception>
#include <memory>
#include <systemc>

#include "sim/core/cycle.h"

namespace warpline {

/// A SystemC context of its own, so that one process can run many simulations, one after another. Construct it before
/// its modules and destroy it after them. One tick of SystemC time is one cycle.
class Simulation {
 public:
  Simulation();
  ~Simulation();
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  /// Runs until no module has work or one calls `sc_pause`, then throws whatever `guarded` caught.
  void run();

  /// Runs the body of a process. An exception that escaped into SystemC would block every later run, so this keeps
  /// it for `run` and pauses.
  template <class Body>
  static void guarded(Body&& body) {
    try {
      body();
    } catch (...) {
      fail(std::current_exception());
    }
  }

 private:
  static void fail(const std::exception_ptr& error);

  std::unique_ptr<sc_core::sc_simcontext> context_;
  sc_core::sc_simcontext* outer_context_;
  Simulation* outer_;
  std::exception_ptr failure_;
};

inline Cycle current_cycle() { return static_cast<Cycle>(sc_core::sc_time_stamp().value()); }

/// Triggers `event` at `cycle`, or in the next delta if that has come. An earlier pending trigger stands.
inline void notify_at(sc_core::sc_event& event, Cycle cycle) {
  event.notify(sc_core::sc_time::from_value(std::max<Cycle>(cycle - current_cycle(), 0)));
}

}  // namespace warpline
