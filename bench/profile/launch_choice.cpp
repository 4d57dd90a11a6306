#include "profile/launch_choice.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace clgauge::profile {
namespace {

constexpr double kLeastShareOfLaunch = 0.1;
constexpr double kLeastRatioOfTimes = 1.7;
constexpr double kLeastRatioOfLikeLaunches = 4;  // between those, noise is the likelier cause

double RatioOf(double one, double other) {
  return std::max(one, other) / std::max(std::min(one, other), 1.0);
}

double RatioOf(const SavedLaunch& launch, double duration) {
  return RatioOf(static_cast<double>(launch.duration), duration);
}

void ShareOut(const SavedKernel& kernel, std::vector<ChosenLaunch>& launches) {
  const double total = kernel.Nanoseconds();
  for (ChosenLaunch& one : launches) one.share = 0;
  for (std::size_t i = 0; total > 0 && i < kernel.statistics.time_by_duration.size(); ++i) {
    const auto distance = [&](const ChosenLaunch& one) {
      return RatioOf(*one.launch, layer::LaunchStatistics::MiddleOf(i));
    };
    std::ranges::min_element(launches, {}, distance)->share +=
        static_cast<double>(kernel.statistics.time_by_duration[i]) / total;
  }
  std::ranges::stable_sort(launches, std::greater(), &ChosenLaunch::share);
}

bool IsLike(const SavedLaunch& one, const SavedLaunch& other) {
  return RatioOf(one, static_cast<double>(other.duration)) <
         (one.record.signature == other.record.signature ? kLeastRatioOfLikeLaunches : kLeastRatioOfTimes);
}

}  // namespace

std::vector<ChosenLaunch> ChooseLaunches(const SavedKernel& kernel, std::size_t most) {
  std::vector<ChosenLaunch> launches;
  launches.reserve(kernel.launches.size());
  for (const SavedLaunch& launch : kernel.launches) launches.push_back({&launch});
  // Without times, the largest wins.
  std::ranges::stable_sort(launches, std::greater(),
                           [](const ChosenLaunch& one) { return Volume(one.launch->record.global); });
  while (launches.size() > 1) {
    ShareOut(kernel, launches);
    const auto is_spare = [&](const ChosenLaunch& one) {
      return std::any_of(launches.data(), launches.data() + (&one - launches.data()),
                         [&](const ChosenLaunch& better) { return IsLike(*one.launch, *better.launch); });
    };
    const auto spare = std::find_if(launches.rbegin(), launches.rend(), is_spare);
    if (launches.back().share < kLeastShareOfLaunch || (spare == launches.rend() && launches.size() > most)) {
      launches.pop_back();
    } else if (spare != launches.rend()) {
      launches.erase(std::prev(spare.base()));
    } else {
      return launches;
    }
  }
  if (!launches.empty()) launches.front().share = 1;
  return launches;
}

}  // namespace clgauge::profile
