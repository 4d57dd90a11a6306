#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/comparison_text.h"
#include "cli/rule_options.h"
#include "tracking/turns.h"

namespace clgauge::cli {

// The options that `ab` and `bisect` share.
struct TurnOptions {
  std::string before;
  std::string after;
  double budget_seconds = tracking::TurnPlan().budget_seconds;
  Presentation presentation;
  RuleOptions rules;
  tracking::Recipe recipe;
  std::vector<std::string> flags;

  // All of them, pointing into this object. The first two are described by the caller.
  std::vector<Option> Describe(Option first, Option second, const std::string& budget_help);

  tracking::TurnPlan Plan() const;  // throws UsageError

  // The same command with more time, on the rows that `comparison` left unsure. Empty if there are none.
  std::string SettleCommand(const std::string& subcommand, const tracking::Comparison& comparison) const;
};

}  // namespace clgauge::cli
