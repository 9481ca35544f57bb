#include "sim/datapath/model.h"

#include "sim/engine/simulation.h"

namespace warpline::datapath {
namespace {

/// What the stage modules of one model have in common.
struct Shared {
  Pipeline& pipeline;
  memory::Dram dram;
  std::vector<sc_core::sc_event*> wakes;
  Count awaited = 0, admitted = 0;

  bool delivered() const {
    const std::vector<Design::Unit>& units = pipeline.design().units;
    for (size_t i = units.size() - 1; !units[i].layer; --i) {
      if (pipeline.stage(i).frames_done() < awaited) return false;
    }
    return true;
  }
};

class StageModule : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(StageModule);

  StageModule(const sc_core::sc_module_name& name, Shared& shared, size_t index, std::uint64_t weights_at)
      : sc_module(name),
        shared_(shared),
        index_(index),
        unit_(shared.pipeline.design().units[index]),
        stage_(shared.pipeline.stage(index)),
        weights_at_(weights_at) {
    shared.wakes.push_back(&wake_);
    SC_METHOD(work);
    sensitive << wake_;
    dont_initialize();
  }

 private:
  /// The stage runs ahead of SystemC's time, except to use DRAM, where its turn depends on the other stages.
  void work() {
    bool moved = stage_.advance(shared_.admitted);
    while (stage_.wait() == Stage::Wait::Tile && stage_.clock() <= current_cycle()) {
      fetch_tile();
      moved = stage_.advance(shared_.admitted) || moved;
    }
    if (stage_.wait() == Stage::Wait::Tile) notify_at(wake_, stage_.clock());
    if (!moved) return;
    for (const size_t other : shared_.pipeline.neighbours(index_)) shared_.wakes[other]->notify();
    if (!unit_.layer && shared_.awaited < shared_.admitted && shared_.delivered()) sc_core::sc_pause();
  }

  void fetch_tile() {
    const Count bytes = unit_.program.tile_bytes;
    stage_.tile_arrives(shared_.dram.transfer(current_cycle(), weights_at_ + offset_, bytes, memory::Direction::Read));
    offset_ = offset_ + bytes < weight_bytes(*unit_.layer) ? offset_ + bytes : 0;
  }

  Shared& shared_;
  size_t index_;
  const Design::Unit& unit_;
  Stage& stage_;
  std::uint64_t weights_at_;
  Count offset_ = 0;
  sc_core::sc_event wake_;
};

}  // namespace

struct Model::Modules {
  Shared shared;
  Simulation simulation;
  std::vector<std::unique_ptr<StageModule>> stages;
};

Model::Model(Pipeline& pipeline, const Config& config) : modules_(new Modules{{pipeline, memory::Dram(config.dram)}}) {
  std::uint64_t address = 0;
  for (const Design::Unit& unit : pipeline.design().units) {
    const size_t index = modules_->stages.size();
    const std::string name = "stage" + std::to_string(index);
    modules_->stages.push_back(std::make_unique<StageModule>(name.c_str(), modules_->shared, index, address));
    if (unit.fold.streams_weights) address += round_up(weight_bytes(*unit.layer), config.dram.row_bytes);
  }
}

Model::~Model() = default;

void Model::run(Count done, Count admitted) {
  Shared& shared = modules_->shared;
  shared.awaited = done;
  shared.admitted = admitted;
  shared.pipeline.admit_frame();
  for (sc_core::sc_event* wake : shared.wakes) wake->notify(sc_core::SC_ZERO_TIME);
  modules_->simulation.run();
}

}  // namespace warpline::datapath
