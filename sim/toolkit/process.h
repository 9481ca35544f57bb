#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warpline::toolkit {

struct Command {
  std::vector<std::string> words;                  ///< the program, looked up on PATH, then its arguments
  std::map<std::string, std::string> environment;  ///< laid over this process's own
  bool capture = true;                             ///< if not, it shares this process's streams and signals
};

struct Outcome {
  int status = 0;  ///< 128 plus the signal if one ended it, as in a shell
  int signal = 0;
  std::string output, errors;
};

/// Runs a program to its end, with no shell. Throws InputError if it cannot be started.
Outcome run_process(const Command& command);

/// The value of an environment variable; empty if it is not set.
std::string environment_variable(const char* name);

/// The file that a shell would run for `name`, or else the first of that name in `more_folders`.
std::optional<std::filesystem::path> find_program(const std::string& name,
                                                  const std::vector<std::filesystem::path>& more_folders = {});

/// A new, private folder that is deleted with this object.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace warpline::toolkit
