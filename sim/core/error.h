#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace warpline {

/// Where a piece of input came from: a file and line, or a command-line option (line 0).
struct Location {
  std::string source;
  int line = 0;

  std::string str() const;
};

/// Bad usage or input, or something that cannot be simulated. Exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const Location& where, const std::string& message);
};

/// The simulated work failed: a fault, a deadlock, a wrong output or a missed tolerance. Exit status 1.
class WorkFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The end of a message about a wrong name: the nearest of `valid`, and all of them when they are few.
std::string suggestion(std::string_view wrong, const std::vector<std::string>& valid);

}  // namespace warpline
