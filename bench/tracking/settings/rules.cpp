#include "tracking/settings/rules.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <regex.h>

#include "support/errors.h"

namespace clgauge::tracking {

struct Pattern::Compiled {
  explicit Compiled(const std::string& expression) {
    const int error = regcomp(&regex, expression.c_str(), REG_EXTENDED | REG_NOSUB);
    if (error == 0) return;
    std::array<char, 128> cause{};
    regerror(error, &regex, cause.data(), cause.size());
    throw UsageError("'{}' is not a regular expression: {}", expression, cause.data());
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
