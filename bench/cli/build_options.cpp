#include "cli/build_options.h"

namespace clgauge::cli {

std::vector<Option> WithBuildOptions(std::vector<Option> options, tracking::Recipe* recipe,
                                     std::vector<std::string>* flags) {
  options.push_back({.names = "--build",
                     .help = "The shell command that builds the benchmark, run at the root of a checkout",
                     .target = &recipe->command,
                     .value_name = "COMMAND"});
  options.push_back({.names = "--exe",
                     .help = "The executable that it makes, relative to that root",
                     .target = &recipe->executable,
                     .value_name = "PATH"});
  options.push_back({.names = "FLAGS", .help = "After --, flags for the benchmark", .target = flags});
  return options;
}

}  // namespace clgauge::cli
