#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "sim/core/bundled.h"
#include "sim/datapath/summary.h"

namespace warpline::datapath {
namespace {

class Dump {
 public:
  void open_scope(const std::string& name) { header_ += fmt::format("$scope module {} $end\n", name); }
  void close_scope() { header_ += "$upscope $end\n"; }

  /// Declares a signal, which starts at 0. Changes that follow are to it.
  void signal(const std::string& name, int bits) {
    header_ += fmt::format("$var wire {} s{} {} $end\n", bits, ++signals_, name);
    changes_.push_back({0, signals_, 0});
  }

  /// In order of time. Of two in one cycle the later stands.
  void change(Cycle cycle, Count value) {
    if (changes_.back().cycle == cycle) changes_.pop_back();
    if (changes_.empty() || changes_.back().signal != signals_ || changes_.back().value != value)
      changes_.push_back({cycle, signals_, value});
  }

  std::string text(Count picoseconds_a_cycle) && {
    std::ranges::sort(changes_, {}, [](const Change& change) { return std::pair(change.cycle, change.signal); });
    std::string text = header_ + "$enddefinitions $end\n";
    Cycle now = -1;
    for (const auto& [cycle, signal, value] : changes_) {
      if (cycle != now) fmt::format_to(std::back_inserter(text), "#{}\n", (now = cycle) * picoseconds_a_cycle);
      fmt::format_to(std::back_inserter(text), "b{:b} s{}\n", value, signal);
    }
    return text;
  }

 private:
  struct Change {
    Cycle cycle;
    int signal;
    Count value;
  };

  std::string header_ = fmt::format("$version Warpline {}, format 1 $end\n$timescale 1ps $end\n", version());
  std::vector<Change> changes_;
  int signals_ = 0;
};

template <class ValueOf>
void dump_spans(Dump& dump, const std::vector<Span>& spans, ValueOf value_of) {
  Cycle start = 0;
  for (const Span& span : spans) dump.change(std::exchange(start, span.end), value_of(span));
  dump.change(start, 0);
}

/// A word counts from the cycle in which it enters to the one in which it is released.
template <class ValueOf>
void dump_words(Dump& dump, const Stream::Log& log, ValueOf value_of) {
  for (size_t in = 0, out = 0; out < log.freed.size();) {
    const bool enters = in < log.entered.size() && (in == out || log.entered[in] <= log.freed[out]);
    const Cycle cycle = enters ? log.entered[in++] : log.freed[out++] + 1;
    dump.change(cycle, value_of(static_cast<Count>(in - out)));
  }
}

}  // namespace

std::string waveform(const Design& design, const Config& config, const Timing& timing) {
  Dump dump;
  dump.open_scope("datapath");
  for (size_t i = 0; i < design.units.size(); ++i) {
    dump.open_scope(design.units[i].name);
    for (size_t activity = 0; activity < activity_names.size(); ++activity) {
      dump.signal(activity_names[activity], 1);
      dump_spans(dump, timing.spans[i],
                 [&](const Span& span) { return span.activity == static_cast<Activity>(activity); });
    }
    dump.signal("frame", 8);
    dump_spans(dump, timing.spans[i], [](const Span& span) { return span.frame + 1; });
    for (const size_t input : design.units[i].inputs) {
      const Design::Channel& channel = design.channels[input];
      const std::string fifo = channel.key.substr(channel.key.rfind('.') + 1);
      dump.signal(fifo + "_words", 32);
      dump_words(dump, timing.logs[input], [&](Count words) { return fifo_words(channel, words); });
    }
    dump.close_scope();
  }
  dump.close_scope();
  return std::move(dump).text(std::llround(1e12 / config.clock));
}

}  // namespace warpline::datapath
