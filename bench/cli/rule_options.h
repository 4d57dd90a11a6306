#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "tracking/rules.h"

namespace clgauge::cli {

// What --threshold and --ignore were given.
struct RuleOptions {
  std::string threshold = "5%";
  std::vector<std::string> ignore;

  // `options`, and these two, which point into this object.
  std::vector<Option> AddedTo(std::vector<Option> options);

  tracking::Rules Parse() const;  // throws UsageError

  // The words that give the same rules to another command.
  std::vector<std::string> Words() const;
};

}  // namespace clgauge::cli
