#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <numeric>
#include <thread>

#include "sim/cli/experiments.h"
#include "sim/cli/outputs.h"
#include "sim/report/text.h"
#include "sim/study/executor.h"
#include "sim/study/sweep_file.h"
#include "sim/study/sweep_page.h"

namespace warpline::cli {
namespace {

using Status = study::Outcome::Status;

/// A line on the terminal that is rewritten as points finish, and wiped at the end.
class Progress {
 public:
  explicit Progress(size_t total) : total_(total) { draw(); }
  ~Progress() { std::fputs(shown_ ? "\r\x1b[K" : "", stderr); }

  void advance(bool simulated) {
    ++done_;
    simulated_ += simulated;
    if (seconds() - drawn_at_ > 0.05) draw();
  }

 private:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

  void draw() {
    if (!shown_) return;
    constexpr int length = 30;
    const int filled = static_cast<int>(length * done_ / total_);
    drawn_at_ = seconds();
    const double left = drawn_at_ / static_cast<double>(simulated_) * static_cast<double>(total_ - done_);
    fmt::print(stderr, "\r{}{} {} of {} points{}\x1b[K", report::repeat("█", filled),
               report::repeat("░", length - filled), done_, total_,
               simulated_ > 0 ? fmt::format(", about {:.0f} s left", std::ceil(left)) : "");
  }

  bool shown_ = isatty(STDERR_FILENO);
  size_t total_, done_ = 0, simulated_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double drawn_at_ = 0;
};

study::SweepPlan read_plan(const Arguments& arguments) {
  if (arguments.operands.empty() == arguments.program.empty()) {
    throw InputError("expected one of a workload, a sweep's YAML file, or '-- PROGRAM'; see 'warpline sweep --help'");
  }
  study::SweepPlan plan{.base = {arguments.program.empty() ? study::Subject::of_workload(arguments.operands.front())
                                                           : study::Subject::of_program(arguments.program)}};
  if (plan.base.subject.kind == "sweep") plan = study::load_sweep_file(plan.base.subject.file);
  apply_arguments(plan.base, arguments);
  if (arguments.has("timeout")) plan.timeout = arguments.value("timeout");

  std::vector<study::Dimension> typed;
  for (const std::string& text : arguments.all("vary"))
    typed.push_back(study::read_dimension(parse_assignment(text, "--vary")));
  std::erase_if(plan.dimensions,
                [&](const auto& filed) { return std::ranges::count(typed, filed.key, &study::Dimension::key) > 0; });
  std::ranges::move(typed, std::back_inserter(plan.dimensions));
  if (plan.dimensions.empty()) throw InputError("--vary is required, as in --vary sm.max_warps=1..48");
  if (!plan.has_config && !arguments.has("config") &&
      std::ranges::count(plan.dimensions, "config", &study::Dimension::key) == 0) {
    throw InputError("--config or --vary config=... is required; 'warpline list' names the bundled ones");
  }
  return plan;
}

double time_limit(std::optional<Node> timeout) {
  constexpr double an_hour = 3600;
  if (!timeout) return an_hour;
  if (timeout->text().find_first_not_of("0123456789.") == std::string::npos) timeout->scalar += " s";
  return timeout->quantity(Unit::Seconds, {1e-3, INFINITY});
}

/// Tells how the points ended. One that does not fit is a finding like any other, as long as some other does.
int conclude(const study::Findings& findings, bool is_program) {
  std::string tally;
  for (const auto& [status, words] : {std::pair{Status::Reused, "stored earlier"},
                                      {Status::Refused, "refused"},
                                      {Status::Failed, "failed"},
                                      {Status::TimedOut, "timed out"}}) {
    if (findings.count(status) > 0) tally += fmt::format(", {} {}", findings.count(status), words);
  }
  std::fflush(stdout);
  if (!tally.empty()) fmt::print(stderr, "\nPoints: {} simulated{}.\n", findings.count(Status::Done), tally);
  if (is_program && findings.count(Status::Reused) > 0) {
    fmt::print(stderr,
               "If the program's environment or a file that its arguments do not name has changed, use --fresh.\n");
  }
  if (findings.count(Status::Failed) + findings.count(Status::TimedOut) > 0) return 1;
  if (findings.count(Status::Refused) == findings.outcomes().size()) throw InputError(findings.outcomes().front().text);
  return 0;
}

std::unique_ptr<study::Executor> choose_executor(const Arguments& arguments, double seconds_a_point) {
  const auto jobs = [&](unsigned fallback, double most) {
    return static_cast<int>(arguments.has("jobs") ? arguments.value("jobs").integer({1, most}) : fallback);
  };
  if (!arguments.has("executor") || arguments.value("executor").choice({"local", "slurm"}) == 0) {
    if (arguments.has("sbatch")) arguments.value("sbatch").refuse("needs --executor slurm");
    return study::local_executor(jobs(std::max(1U, std::thread::hardware_concurrency()), 512), seconds_a_point);
  }
  std::vector<std::string> options = arguments.all("sbatch");
  for (std::string& option : options) option.insert(0, "--");
  return study::slurm_executor(jobs(100, 100'000), {arguments.typed.begin() + 1, arguments.typed.end()}, options);
}

/// On a signal to stop, this process ends by that signal, so that a shell's loop stops too.
std::vector<study::Outcome> run_points(study::Executor& executor, const study::Sweep& sweep,
                                       const study::PointStore& store) {
  std::vector<size_t> points(sweep.size());
  std::iota(points.begin(), points.end(), 0);
  std::vector<study::Outcome> outcomes(sweep.size());
  auto progress = std::make_unique<Progress>(sweep.size());
  const int signal = executor.run(sweep, std::move(points), store, [&](size_t point, study::Outcome outcome) {
    progress->advance(outcome.status != Status::Reused);
    outcomes[point] = std::move(outcome);
  });
  progress.reset();
  if (signal != 0) {
    fmt::print(stderr, "warpline: stopped with {} of {} points stored; run it again without --fresh to go on\n",
               std::ranges::count_if(outcomes, &study::Outcome::has_results), sweep.size());
    std::raise(signal);
    std::_Exit(128 + signal);
  }
  return outcomes;
}

int run_sweep(const Arguments& arguments) {
  const study::SweepPlan plan = read_plan(arguments);
  const auto executor = choose_executor(arguments, time_limit(plan.timeout));
  const study::Sweep sweep(plan.base, plan.dimensions);
  const study::PointStore store(arguments.has("fresh"));
  if (study::serve_slurm_task(sweep, store, time_limit(plan.timeout))) return 0;

  std::vector<std::filesystem::path> inputs = sweep.inputs();
  inputs.push_back(plan.file);
  const Outputs outputs(arguments, inputs);
  if (!store.lasts()) {
    fmt::print(stderr, "warpline: points will not be kept; set WARPLINE_CACHE to a folder that can be written\n");
  }
  const study::Findings findings(sweep, store, run_points(*executor, sweep, store));
  report::Record record = sweep.record();
  record.command = arguments.typed;
  outputs.write("csv", [&] { return findings.csv(); });
  outputs.write("json", [&] {
    record.results = findings.results();
    return to_json(record);
  });
  outputs.show([&](report::Detail detail) { return sweep_page(findings, record, detail); });
  return conclude(findings, !plan.base.subject.program.empty());
}

Command sweep_command() {
  std::vector<Option> options = {
      config_option(),
      {"vary", "KEY=VALUES", "the values of one key; several give the cross product, the last fastest", true},
      set_option(),
      {"csv", "FILE", "write a row a point"},
      json_option(),
      html_option(),
      svg_option(),
      {"jobs", "N", "run N points at once (default: one a core, or 100 under Slurm)"},
      {"executor", "NAME", "where points run: local (the default) or slurm"},
      {"sbatch", "NAME=VALUE", "give sbatch the option --NAME=VALUE; may be repeated", true},
      {"timeout", "TIME", "give up on a point after this long, such as 90s, 10min or inf (default: 1h)"},
      {"fresh", "", "ignore stored points"}};
  std::ranges::copy(study::machine_options(false), std::back_inserter(options));
  return {.name = "sweep",
          .usage = "WORKLOAD --config CONFIG --vary KEY=VALUES... [OPTION]...",
          .summary = "Simulate every combination of some values, on all cores",
          .details =
              "VALUES is 1,2,4 or 1..48 or 1..48:4 or 1MiB..64MiB:x2. KEY is a key of the config, workload.NAME, or\n"
              "config itself. A 'kind: sweep' YAML file, or '-- PROGRAM [ARG]...' at the end, can take the place of\n"
              "WORKLOAD. Finished points are stored, so a sweep that was stopped goes on where it was.\n\n"
              "Examples:\n"
              "  warpline sweep latency-hiding --config h100 --vary workload.warps=1..32 --csv warps.csv\n"
              "  warpline sweep vector-add --vary config=v100,a100,h100\n"
              "  warpline sweep --config h100 --vary sm.max_warps=8..64:8 -- ./my-program 1024",
          .options = options,
          .max_operands = 1,
          .takes_program = true,
          .run = run_sweep};
}

const Registration sweep_registration(sweep_command);

}  // namespace
}  // namespace warpline::cli
