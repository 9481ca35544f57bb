#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/report/page.h"
#include "validation/accuracy/subject.h"

namespace warpline::validation {

/// A subject and what a card measured for it.
struct Case {
  struct Launch {
    Profile measured;
    std::string part;  ///< errors are summarised by part
    bool wanted = true;
  };
  Subject subject;
  std::vector<Launch> launches;
};

/// The parts of the bundled recordings, in the order reported.
const std::vector<std::string>& bundled_parts();

/// The cards that have bundled recordings, such as `h100`.
std::vector<std::string> recorded_cards();
std::vector<Case> bundled_cases(const std::string& card);

/// A case for each program that `profiles` name. Their sources are looked for in `folder`.
std::vector<Case> cases_of(const std::vector<Profile>& profiles, const std::filesystem::path& folder);

/// Simulates the cases. Gives `parts`, with the errors of each, and `kernels`, with each wanted launch.
Results compare(const std::vector<Case>& cases, const exec::Setup& setup);

/// Mean, 90th percentile and worst of the absolute `errors`.
void add_error_summary(Results& results, std::vector<double> errors);

report::Page accuracy_page(const report::Record& record, report::Detail detail);

/// The summaries in `parts`.
report::Table error_table(std::string title, const Results& results);
/// A signed percentage.
report::Cell error_cell(double error);

}  // namespace warpline::validation
