#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/core/yaml.h"
#include "sim/study/option.h"

namespace warpline::cli {

using study::Option;

/// A parsed command line. Asking for an option that the command lacks is like asking for one that was not given.
struct Arguments {
  std::vector<std::string> typed;     ///< all of it, from `warpline` on
  std::vector<std::string> operands;  ///< the words that are no options
  std::vector<std::string> program;   ///< the words after `--`, for a command that takes a program
  std::map<std::string, std::vector<std::string>> options;

  bool has(const std::string& name) const { return options.contains(name); }
  /// The value of an option that must be there.
  const std::string& text(const std::string& name) const;
  /// The same, for reading as a number, a quantity or a choice, with messages that name the option.
  Node value(const std::string& name) const;
  std::vector<std::string> all(const std::string& name) const;
  /// Each `--set KEY=VALUE`.
  std::vector<Node> assignments() const;
};

struct Command {
  std::string name;
  std::string usage;    ///< what follows the name, such as `WORKLOAD --config CONFIG [OPTION]...`
  std::string summary;  ///< one line
  std::string details;  ///< more for `--help`, such as examples
  std::vector<Option> options;
  size_t min_operands = 0, max_operands = 0;
  bool takes_program = false;
  /// Returns the exit status. An InputError becomes status 2 and a WorkFailure status 1.
  int (*run)(const Arguments& arguments) = nullptr;
};

/// A command enters itself from its own file: `const Registration list_registration(list_command);`
struct Registration {
  explicit Registration(Command (*describe)());
};

/// Every command, in order of name.
std::vector<Command> commands();

/// Refuses unknown, repeated or incomplete options and a wrong number of operands. `typed` starts `warpline NAME`.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& typed);
std::string help_text(const Command& command);

/// Options that several commands share.
Option config_option();
Option set_option();
Option json_option();
Option html_option();

}  // namespace warpline::cli
