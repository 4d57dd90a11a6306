#include "tracking/settings/settings_file.h"

#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include <toml++/toml.h>

#include "results/json_text.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/text.h"

namespace clgauge::tracking {
namespace {

// Stores a value, or returns what it should have been.
using Reader = std::function<std::optional<std::string_view>(const toml::node&)>;

template <typename Text>
Reader TextInto(Text& text) {
  return [&text](const toml::node& node) -> std::optional<std::string_view> {
    if (!node.is_string()) return "a string";
    text = node.as_string()->get();
    return std::nullopt;
  };
}

// One string stands for a list of one.
Reader TextsInto(std::vector<std::string>& texts) {
  return [&texts](const toml::node& node) -> std::optional<std::string_view> {
    if (node.is_string()) return TextInto(texts.emplace_back())(node);
    const toml::array* list = node.as_array();
    if (list == nullptr || !(list->empty() || list->is_homogeneous<std::string>()))
      return "a list of strings";
    for (const toml::node& element : *list) texts.push_back(element.as_string()->get());
    return std::nullopt;
  };
}

Reader NamesInto(std::map<std::string, std::string>& names) {
  return [&names](const toml::node& node) -> std::optional<std::string_view> {
    constexpr std::string_view kExpected = R"(a table of "old name" = "new name")";
    if (!node.is_table()) return kExpected;
    for (const auto& [from, to] : *node.as_table()) {
      if (from.empty() || !to.is_string() || to.as_string()->get().empty()) return kExpected;
      names.emplace(from.str(), to.as_string()->get());
    }
    return std::nullopt;
  };
}

Reader SecondsInto(double& seconds) {
  return [&seconds](const toml::node& node) -> std::optional<std::string_view> {
    seconds = node.value_or(0.0);
    if (seconds > 0 && std::isfinite(seconds)) return std::nullopt;
    return "a positive number of seconds";
  };
}

Reader FlagInto(bool& flag) {
  return [&flag](const toml::node& node) -> std::optional<std::string_view> {
    if (!node.is_boolean()) return "true or false";
    flag = node.as_boolean()->get();
    return std::nullopt;
  };
}

}  // namespace

Settings ParseSettings(std::string bytes, std::string_view origin) try {
  Settings settings;
  const std::map<std::string_view, Reader> readers{{"build", TextInto(settings.build)},
                                                   {"exe", TextsInto(settings.exe)},
                                                   {"profile", FlagInto(settings.profile)},
                                                   {"flags", TextsInto(settings.flags)},
                                                   {"timeout", SecondsInto(settings.timeout_seconds)},
                                                   {"budget", SecondsInto(settings.budget_seconds)},
                                                   {"threshold", TextInto(settings.threshold)},
                                                   {"ignore", TextsInto(settings.ignore)},
                                                   {"worse_if_higher", TextsInto(settings.worse_if_higher)},
                                                   {"worse_if_lower", TextsInto(settings.worse_if_lower)},
                                                   {"renamed", NamesInto(settings.renamed)},
                                                   {"allow_removed", FlagInto(settings.allow_removed)},
                                                   {"store", TextInto(settings.store)}};
  const toml::table table = toml::parse(results::DecodeToUtf8(std::move(bytes)));
  for (const auto& [key, value] : table) {
    const std::string place = fmt::format("{}:{}", origin, key.source().begin.line);
    const auto reader = readers.find(key.str());
    if (reader == readers.end()) {
      std::vector<std::string> known;
      known.reserve(readers.size());
      for (const auto& entry : readers) known.emplace_back(entry.first);
      throw UsageError("{}: '{}' is not one of {}", place, OneLine(key.str()), Join(known, ", "));
    }
    if (const auto expected = reader->second(value))
      throw UsageError("{}: {} must be {}", place, key.str(), *expected);
  }
  return settings;
} catch (const toml::parse_error& error) {
  throw UsageError("{}:{}: {}", origin, error.source().begin.line, OneLine(error.description()));
}

Settings ReadSettings(const std::filesystem::path& file) {
  constexpr std::size_t kMostBytes = 1 << 20;
  return ParseSettings(ReadFile(file, kMostBytes), file.string());
}

}  // namespace clgauge::tracking
