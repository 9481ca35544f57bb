#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <sstream>

#include "sim/cli/command.h"

namespace warpline::cli {
namespace {

namespace po = boost::program_options;

po::options_description describe_options(const Command& command) {
  constexpr unsigned help_width = 100;
  po::options_description description("Options", help_width);
  for (const Option& option : command.options) {
    if (option.value.empty()) {
      description.add_options()(option.name.c_str(), option.help.c_str());
    } else {
      description.add_options()(option.name.c_str(), po::value<std::string>()->value_name(option.value),
                                option.help.c_str());
    }
  }
  description.add_options()("help,h", "show this help");
  return description;
}

std::vector<po::option> split_words(const Command& command, const std::vector<std::string>& words) {
  // An abbreviation that works today would break a script when a later option shares its letters.
  constexpr int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
  const po::options_description description = describe_options(command);
  try {
    return po::command_line_parser(words).options(description).style(style).allow_unregistered().run().options;
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
}

void add_option(Arguments& arguments, const Command& command, const po::option& given) {
  const auto declared = std::ranges::find(command.options, given.string_key, &Option::name);
  if (declared == command.options.end() && given.string_key != "help") {
    std::vector<std::string> names = {"--help"};
    for (const Option& option : command.options) names.push_back("--" + option.name);
    const std::string& word = given.original_tokens.front();
    const std::string name = word.substr(0, word.find('='));
    throw InputError(fmt::format("'{}' has no option '{}'; {}", command.name, name, suggestion(name, names)));
  }
  std::vector<std::string>& values = arguments.options[given.string_key];
  values.push_back(given.value.empty() ? "true" : given.value.front());
  if (declared == command.options.end()) return;
  if (values.back().empty() || values.back().starts_with("--")) {
    throw InputError(fmt::format("--{} expects {}, got '{}'", declared->name, declared->value, values.back()));
  }
  if (values.size() > 1 && !declared->repeats) throw InputError(fmt::format("--{} is given twice", declared->name));
}

std::string usage_line(const Command& command) { return fmt::format("warpline {} {}", command.name, command.usage); }

}  // namespace

Arguments parse_arguments(const Command& command, const std::vector<std::string>& typed) {
  Arguments arguments{.typed = typed};
  const auto end = command.takes_program ? std::ranges::find(typed, "--") : typed.end();
  if (end != typed.end()) arguments.program.assign(end + 1, typed.end());
  for (const po::option& given : split_words(command, {typed.begin() + 2, end})) {
    if (given.position_key >= 0) {
      arguments.operands.push_back(given.value.front());
    } else {
      add_option(arguments, command, given);
    }
  }
  if (arguments.has("help")) return arguments;
  if (arguments.operands.size() > command.max_operands) {
    throw InputError(
        fmt::format("unexpected '{}'; usage: {}", arguments.operands[command.max_operands], usage_line(command)));
  }
  const bool lacks_program = command.takes_program && command.max_operands == 0 && arguments.program.empty();
  if (arguments.operands.size() < command.min_operands || lacks_program)
    throw InputError("usage: " + usage_line(command));
  return arguments;
}

std::string help_text(const Command& command) {
  std::ostringstream text;
  text << "Usage: " << usage_line(command) << "\n\n" << command.summary << ".\n\n" << describe_options(command);
  if (!command.details.empty()) text << '\n' << command.details << '\n';
  return text.str();
}

}  // namespace warpline::cli
