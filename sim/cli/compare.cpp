#include "sim/cli/outputs.h"
#include "sim/report/comparison.h"

namespace warpline::cli {
namespace {

report::Record load_single_result(const std::string& file) {
  report::Record record = report::load_record(file);
  if (record.results.has_list("points"))
    throw InputError({file}, "holds a sweep; expected the result of 'run' or 'exec'");
  return record;
}

int compare_results(const Arguments& arguments) {
  const report::Record before = load_single_result(arguments.operands[0]);
  const report::Record after = load_single_result(arguments.operands[1]);
  Outputs(arguments, {arguments.operands.begin(), arguments.operands.end()}).show([&](report::Detail detail) {
    return comparison_page(before, after, detail);
  });
  return 0;
}

Command compare_command() {
  return {.name = "compare",
          .usage = "BEFORE.json AFTER.json [--html FILE]",
          .summary = "Show what changed between two results, and where the cycles went",
          .options = {html_option()},
          .min_operands = 2,
          .max_operands = 2,
          .run = compare_results};
}

const Registration compare_registration(compare_command);

}  // namespace
}  // namespace warpline::cli
