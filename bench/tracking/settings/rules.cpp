#include "tracking/settings/rules.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include <regex.h>

#include "support/errors.h"

namespace clgauge::tracking {
namespace {

constexpr std::string_view kDialect = "a POSIX extended regular expression";

// The C library would take \d for a plain d, where --benchmark_filter refuses it.
void RefuseOtherDialects(const std::string& expression) {
  for (std::size_t at = expression.find('\\'); at < expression.size(); at = expression.find('\\', at + 2)) {
    if (std::isalnum(static_cast<unsigned char>(expression[at + 1])) == 0) continue;
    throw UsageError(
        "'{}' is not {}, which has no {}. Write [0-9] for a digit, and [[:alnum:]_] for a word's character",
        expression, kDialect, expression.substr(at, 2));
  }
}

std::optional<std::string> WithStemReplaced(const std::string& name, std::string_view stem,
                                            std::string_view other) {
  if (!name.starts_with(stem) || (name.size() > stem.size() && name[stem.size()] != '/')) return std::nullopt;
  return std::string(other) + name.substr(stem.size());
}

}  // namespace

struct Pattern::Compiled {
  explicit Compiled(const std::string& expression) {
    RefuseOtherDialects(expression);
    const int error = regcomp(&regex, expression.c_str(), REG_EXTENDED | REG_NOSUB);
    if (error == 0) return;
    std::array<char, 128> cause{};
    regerror(error, &regex, cause.data(), cause.size());
    throw UsageError("'{}' is not {}: {}", expression, kDialect, cause.data());
  }
  ~Compiled() { regfree(&regex); }
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;

  regex_t regex{};
};

Pattern::Pattern(const std::string& expression) : compiled_(std::make_shared<const Compiled>(expression)) {}

bool Pattern::IsFoundIn(const std::string& text) const {
  return regexec(&compiled_->regex, text.c_str(), 0, nullptr, 0) == 0;
}

bool Rules::Ignores(const std::string& row) const {
  return std::ranges::any_of(ignored, [&](const Pattern& pattern) { return pattern.IsFoundIn(row); });
}

double Metric::CostOf(double value) const {
  if (IsTime()) return value;
  return is_worse_if_lower ? 1 / std::max(value, kZero) : std::max(value, kZero);
}

double Metric::ValueOf(double cost) const {
  const double value = is_worse_if_lower ? 1 / cost : cost;
  return IsTime() || value > 2 * kZero ? value : 0;
}

// A benchmark may have been renamed more than once. Each entry applies once, and the longest first.
std::string Rules::PresentName(std::string name) const {
  std::vector<std::pair<std::string_view, std::string_view>> unused(renamed.rbegin(), renamed.rend());
  for (auto entry = unused.begin(); entry != unused.end();) {
    if (const auto next = WithStemReplaced(name, entry->first, entry->second)) {
      name = *next;
      unused.erase(entry);
      entry = unused.begin();
    } else {
      ++entry;
    }
  }
  return name;
}

std::vector<std::string> Rules::WithFormerNames(std::vector<std::string> names) const {
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const auto& [from, to] : renamed) {
      const std::optional<std::string> former = WithStemReplaced(names[i], to, from);
      if (former && std::ranges::count(names, *former) == 0 && PresentName(*former) == PresentName(names[i]))
        names.push_back(*former);
    }
  }
  return names;
}

double ParseThreshold(std::string_view text) {
  double number = -1;
  const char* const end = text.data() + text.size();
  const std::string_view unit(std::from_chars(text.data(), end, number).ptr, end);
  // A bare 5 is far more likely a slip than a wish for 500%.
  if (number >= 0 && std::isfinite(number) && (unit == "%" || (unit.empty() && number < 1))) {
    return unit == "%" ? number / 100 : number;
  }
  throw UsageError("the threshold '{}' is not a percentage, such as 5%", text);
}

}  // namespace clgauge::tracking
