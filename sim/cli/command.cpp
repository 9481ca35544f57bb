#include "sim/cli/command.h"

#include <fmt/core.h>

#include <algorithm>

namespace warpline::cli {
namespace {

std::vector<Command (*)()>& registered() {
  static std::vector<Command (*)()> describers;
  return describers;
}

}  // namespace

const std::string& Arguments::text(const std::string& name) const {
  const auto found = options.find(name);
  if (found == options.end())
    throw InputError(fmt::format("--{} is required; see 'warpline {} --help'", name, typed[1]));
  return found->second.back();
}

Node Arguments::value(const std::string& name) const {
  return {.kind = Node::Kind::Scalar, .key = name, .where = {"--" + name}, .scalar = text(name)};
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? options.at(name) : std::vector<std::string>();
}

std::vector<Node> Arguments::assignments() const {
  std::vector<Node> nodes;
  for (const std::string& assignment : all("set")) nodes.push_back(parse_assignment(assignment));
  return nodes;
}

Registration::Registration(Command (*describe)()) { registered().push_back(describe); }

std::vector<Command> commands() {
  std::vector<Command> all;
  for (const auto describe : registered()) all.push_back(describe());
  std::ranges::sort(all, {}, &Command::name);
  return all;
}

Option config_option() { return {"config", "CONFIG", "the machine: a bundled name or a YAML file"}; }
Option set_option() { return {"set", "KEY=VALUE", "change one parameter; may be repeated", true}; }
Option json_option() { return {"json", "FILE", "write the results, with the resolved config, as JSON"}; }
Option html_option() { return {"html", "FILE", "write a full report as one self-contained page"}; }

}  // namespace warpline::cli
