#include "analysis/host_changes.h"

#include <algorithm>
#include <set>
#include <variant>

#include <boost/algorithm/string/erase.hpp>
#include <fmt/ranges.h>

#include "analysis/launches.h"
#include "support/text.h"

namespace clgauge::analysis {
namespace {

std::string SizesText(const Launch& launch) {
  std::string text = fmt::format("global size {}", fmt::join(launch.global, " × "));
  text += launch.local.empty() ? ", no local size"
                               : fmt::format(", local size {}", fmt::join(launch.local, " × "));
  if (!launch.offset.empty()) text += fmt::format(", offset {}", fmt::join(launch.offset, " × "));
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    const auto* memory = std::get_if<LocalMemory>(&launch.arguments[index]);
    if (memory != nullptr) text += fmt::format(", {} bytes for argument {}", memory->bytes, index);
  }
  return text;
}

void AddOnce(const std::string& change, std::vector<std::string>& changes) {
  if (!change.empty() && std::ranges::count(changes, change) == 0) changes.push_back(change);
}

}  // namespace

std::string HostChange(const Workload& before, const Workload& after, const std::string& kernel) {
  const auto old_launches = LaunchesOf(before, kernel);
  const auto new_launches = LaunchesOf(after, kernel);
  std::vector<std::string> changes;
  for (std::size_t index = 0; index < std::min(old_launches.size(), new_launches.size()); ++index) {
    const std::string was = SizesText(*old_launches[index]);
    const std::string is = SizesText(*new_launches[index]);
    if (is != was) AddOnce(fmt::format("{} (it had {})", is, was), changes);
  }
  if (changes.empty()) return "";
  return fmt::format("launch {} with {}{}", kernel, changes.front(),
                     changes.size() > 1 ? ", and change its launches of other sizes likewise" : "");
}

std::vector<std::string> HostChanges(const Workload& before, const Workload& after) {
  std::vector<std::string> changes;
  std::set<std::string> kernels;
  for (const Launch* launch : LaunchesOf(after)) {
    const std::string& kernel = launch->kernel;
    if (!kernels.insert(kernel).second) continue;
    const std::string& options = ProgramOf(after, kernel).options;
    if (LaunchesOf(before, kernel).empty() || options != ProgramOf(before, kernel).options) {
      const std::string given = Trim(boost::erase_all_copy(options, "-cl-kernel-arg-info"));  // clgauge's own
      if (!given.empty()) AddOnce("build with " + given, changes);
    }
    AddOnce(HostChange(before, after, kernel), changes);
  }
  return changes;
}

}  // namespace clgauge::analysis
