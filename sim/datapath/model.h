#pragma once

#include <memory>

#include "sim/datapath/pipeline.h"

namespace warpline::datapath {

/// A pipeline under SystemC: a module for each stage, woken by its neighbours, and one DRAM that serves them in order
/// of time.
class Model {
 public:
  Model(Pipeline& pipeline, const Config& config);
  ~Model();
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  /// Runs until `done` frames in all have left the chip. Inputs enter until there have been `admitted`.
  void run(Count done, Count admitted);

 private:
  struct Modules;
  std::unique_ptr<Modules> modules_;
};

}  // namespace warpline::datapath
