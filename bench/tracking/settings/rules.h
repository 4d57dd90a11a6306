#pragma once

#include <map>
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

// A figure of a row that can get worse: real_time, cpu_time or a counter.
struct Metric {
  static constexpr double kZero = 1e-9;  // stands for a counter of zero or less, which has no logarithm

  std::string key;  // empty for real_time
  bool is_worse_if_lower = false;

  bool IsTime() const { return key.empty() || key == "cpu_time"; }

  // A cost is positive, and worse the higher it is. All statistics are of costs.
  double CostOf(double value) const;
  double ValueOf(double cost) const;
};

// What the user counts as a regression.
struct Rules {
  double threshold = 0.05;  // the smallest change that counts, as a fraction of the shorter time
  std::vector<Pattern> ignored;
  std::vector<Metric> metrics;                 // to judge beside real_time
  std::map<std::string, std::string> renamed;  // from an old name, or its part before a slash, to the new one
  bool allows_removed = false;

  bool Ignores(const std::string& row) const;
  std::string PresentName(std::string name) const;

  // These names, and those under which earlier revisions know the same benchmarks.
  std::vector<std::string> WithFormerNames(std::vector<std::string> names) const;
};

// "5%" or "0.05". Throws UsageError.
double ParseThreshold(std::string_view text);

}  // namespace clgauge::tracking
