#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace clgauge::tracking {

// A POSIX extended regular expression, as --benchmark_filter takes.
class Pattern {
 public:
  explicit Pattern(const std::string& expression);  // throws UsageError

  bool IsFoundIn(const std::string& text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

// What the user counts as a regression.
struct Rules {
  double threshold = 0.05;  // the smallest change that counts, as a fraction of the shorter time
  std::vector<Pattern> ignored;

  bool Ignores(const std::string& row) const;
};

// "5%" or "0.05". Throws UsageError.
double ParseThreshold(std::string_view text);

}  // namespace clgauge::tracking
