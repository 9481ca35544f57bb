#include "sim/study/sweep_file.h"

#include <algorithm>

#include "sim/core/bundled.h"

namespace warpline::study {
namespace {

/// The values under a section, each with its dotted key as `path`, whether it was written nested or flat.
void collect_keys(std::vector<Node>& leaves, const Node* section, const std::string& prefix = "") {
  if (!section || section->kind == Node::Kind::Empty) return;
  for (Node entry : section->entries()) {
    entry.path = prefix + entry.key;
    if (entry.is_map()) {
      collect_keys(leaves, &entry, entry.path + ".");
    } else {
      leaves.push_back(std::move(entry));
    }
  }
}

Subject read_subject(const Node& root, const std::filesystem::path& folder) {
  const Node* program = root.find("program");
  if (!program) return Subject::of_workload(root.at("workload").text(), root.at("workload").where, folder);
  if (root.find("workload")) program->refuse("a sweep has a workload or a program, not both");
  std::vector<std::string> words;
  for (const Node& word : program->items()) words.push_back(word.text());
  if (words.empty()) program->refuse("expected the program and its arguments");
  if (words[0].find('/') != std::string::npos) words[0] = folder / words[0];
  return Subject::of_program(words);
}

}  // namespace

SweepPlan load_sweep_file(const std::filesystem::path& file) {
  const Node root = load_yaml(file);
  const std::filesystem::path folder = file.parent_path();
  const std::vector<Option> options = machine_options(false);
  std::vector<std::string> keys = {"kind", "description", "workload", "program", "config", "set", "vary", "timeout"};
  for (const Option& option : options) keys.push_back(option.name);
  root.allow_only(keys);

  SweepPlan plan{.base = {read_subject(root, folder)}, .file = file};
  if (const Node* config = root.find("config")) {
    plan.base.config = Settings::load(locate(Bundle::Configs, config->text(), config->where, folder));
    plan.has_config = true;
  }
  collect_keys(plan.base.assignments, root.find("set"));
  std::vector<Node> varied;
  collect_keys(varied, root.find("vary"));
  std::ranges::transform(varied, std::back_inserter(plan.dimensions), read_dimension);
  for (const Option& option : options) {
    if (!root.find(option.name)) continue;
    Node given = root.at(option.name);
    if (option.value.empty() && !given.flag()) continue;
    if (option.value.empty()) given.scalar = "true";
    if (option.value == "FILE") given.scalar = folder / given.text();
    plan.base.options.children.push_back(given);
  }
  if (const Node* timeout = root.find("timeout")) plan.timeout = *timeout;
  return plan;
}

}  // namespace warpline::study
