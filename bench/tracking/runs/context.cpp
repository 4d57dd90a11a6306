#include "tracking/runs/context.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <ctime>

#include <fmt/format.h>

#include "results/keys.h"
#include "support/text.h"
#include "tracking/runs/anonymise.h"
#include "tracking/runs/machine.h"

namespace clgauge::tracking {
namespace {

namespace key = results::context_key;

bool NamesCommit(std::string_view name, std::string_view value) {
  constexpr std::size_t kShortestHash = 7;
  constexpr std::array kEndings{"commit", "commithash", "commitid",  "commitsha", "githash",
                                "gitsha", "gitsha1",    "githubsha", "gitrev",    "revision"};
  std::string letters = Lowercase(name);
  std::erase_if(letters, [](unsigned char c) { return std::isalnum(c) == 0; });
  return value.size() >= kShortestHash &&
         value.find_first_not_of("0123456789abcdef") == std::string_view::npos &&
         std::ranges::any_of(kEndings, [&](const char* ending) { return letters.ends_with(ending); });
}

bool VariesByRun(std::string_view name) {
  constexpr std::array<std::string_view, 6> kKeys{key::kDate,    key::kIncomplete, key::kDoubts,
                                                  kRecordingKey, "mhz_per_cpu",    "load_avg"};
  const std::string lowercase = Lowercase(name);
  return name.starts_with(key::kCeilingPrefix) || std::ranges::find(kKeys, name) != kKeys.end() ||
         IsHostKey(name) || lowercase.ends_with("_date") || lowercase.ends_with("timestamp");
}

Differences Changed(const results::Fields& before, const results::Fields& after) {
  Differences differences;
  for (const results::Fields* side : {&before, &after}) {
    for (const auto& member : *side) {
      const auto text = [&](const results::Fields& fields) {
        return fields.Has(member.first) ? std::optional(fields.Text(member.first)) : std::nullopt;
      };
      Difference difference{text(before), text(after)};
      if (difference.before != difference.after) differences[member.first] = std::move(difference);
    }
  }
  return differences;
}

}  // namespace

std::string CommitOf(const results::Fields& context) {
  if (context.Has(key::kCommit)) return context.Text(key::kCommit);
  for (const auto& [name, value] : context) {
    const auto* text = std::get_if<std::string>(&value);
    if (text != nullptr && NamesCommit(name, *text)) return *text;
  }
  return "";
}

bool IsDirty(const results::Fields& context) { return context.Text(key::kDirty) == "true"; }

bool SelectOtherRows(const results::Fields& one, const results::Fields& other) {
  return one.Has(kSelectionKey) && other.Has(kSelectionKey) &&
         one.Text(kSelectionKey) != other.Text(kSelectionKey);
}

double DateOf(const results::Fields& context) {
  const std::string text = context.Text(key::kDate);
  // Google Benchmark has written each of these forms.
  for (const char* form : {"%FT%T", "%F %T", "%D %T", "%Y/%m/%d-%T"}) {
    std::tm time{};
    const char* rest = strptime(text.c_str(), form, &time);
    if (rest == nullptr) continue;
    double fraction = 0;
    if (*rest == '.') rest = std::from_chars(rest, text.data() + text.size(), fraction).ptr;
    std::tm zone{};
    strptime(rest, " %z", &zone);
    return static_cast<double>(timegm(&time) - zone.tm_gmtoff) + fraction;
  }
  return 0;
}

std::string DeviceName(const results::Fields& context) {
  std::string name = context.Text(key::kDevice);
  if (name.empty()) name = context.Text(key::kCpuModel);
  if (name.empty()) name = "Unnamed machine";
  return context.Has(kLabelKey) ? fmt::format("{} [{}]", name, context.Text(kLabelKey)) : name;
}

Differences ChangedContext(const results::Fields& before, const results::Fields& after) {
  Differences differences = Changed(before, after);
  const bool is_one_machine = Machine(before).Matches(Machine(after));
  std::erase_if(differences, [is_one_machine](const auto& entry) {
    const bool is_unknown_to_one = !entry.second.before || !entry.second.after;
    return VariesByRun(entry.first) ||
           ((entry.first == kArgumentsKey || entry.first == kSelectionKey) && is_unknown_to_one) ||
           (is_one_machine && IsOptionalMachineKey(entry.first));
  });
  return differences;
}

Differences ChangedSetup(const results::Fields& before, const results::Fields& after) {
  Differences differences = Changed(before, after);
  // The hash covers the options too, so once those differ it says nothing about the source.
  if (differences.contains(std::string(results::row_key::kBuildOptions))) {
    differences.erase(std::string(results::row_key::kSourceHash));
  }
  return differences;
}

void VolatileKeys::Add(const results::Fields& context) {
  if (last_) {
    ++neighbours_;
    for (const auto& [name, difference] : Changed(*last_, context)) ++changes_[name];
  }
  last_ = context;
}

void VolatileKeys::EraseFrom(Differences& differences) const {
  for (const auto& [name, count] : changes_) {
    if (count > 1 && 2 * count > neighbours_) differences.erase(name);
  }
}

}  // namespace clgauge::tracking
