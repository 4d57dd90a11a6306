#include "cli/rule_options.h"

namespace clgauge::cli {

std::vector<Option> RuleOptions::AddedTo(std::vector<Option> options) {
  options.push_back({.names = "--threshold",
                     .help = "The smallest change that counts",
                     .target = &threshold,
                     .value_name = "PERCENT"});
  options.push_back({.names = "--ignore",
                     .help = "Keeps the rows that match out of the exit status",
                     .target = &ignore,
                     .value_name = "REGEX"});
  return options;
}

tracking::Rules RuleOptions::Parse() const {
  return {.threshold = tracking::ParseThreshold(threshold),
          .ignored = std::vector<tracking::Pattern>(ignore.begin(), ignore.end())};
}

std::vector<std::string> RuleOptions::Words() const {
  std::vector<std::string> words;
  if (threshold != RuleOptions().threshold) words.push_back("--threshold=" + threshold);
  for (const std::string& pattern : ignore) words.push_back("--ignore=" + pattern);
  return words;
}

}  // namespace clgauge::cli
