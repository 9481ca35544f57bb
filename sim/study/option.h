#pragma once

#include <string>

namespace warpline::study {

/// A command-line option, declared once for parsing and for help.
struct Option {
  std::string name;   ///< without its dashes
  std::string value;  ///< what it takes, such as `FILE`; empty for a switch
  std::string help;
  bool repeats = false;
};

}  // namespace warpline::study
