#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>

#include "families/black_scholes.h"
#include "families/compile.h"
#include "families/mandelbrot.h"
#include "families/round_trip.h"
#include "model/family.h"
#include "support/units.h"

namespace clgauge::families::end_to_end {
namespace {

std::size_t Largest(const Device& device) { return device.is_cpu() ? 1 << 20 : 1 << 24; }

DefaultPoints PointsFor(const Device& device) {
  return {.key = {{{"work", "black_scholes"}, {"n", Largest(device)}}},
          .further = Grid({{"work", {"black_scholes", "mandelbrot"}},
                           {"n", {1 << 12, 1 << 16, 1 << 20, Largest(device)}}})};
}

// A new process costs seconds, and its fixed costs show at any size.
bool IsLargest(const Point& at, const Device& device) { return at.Size("n") == Largest(device); }

bool IsBlackScholes(const Point& at) { return at.Word("work") == "black_scholes"; }

bool IsLargestBlackScholes(const Point& at, const Device& device) {
  return IsBlackScholes(at) && IsLargest(at, device);
}

// Below this, the commands of several parts cost more than overlap saves.
bool IsWorthCutting(const Point& at, const Device& /*device*/) { return at.Size("n") >= 1 << 20; }

std::size_t Side(const Point& at) {
  return static_cast<std::size_t>(std::ceil(std::sqrt(at.At("n").Number())));
}

// Calls the same part of whichever family does the work, at that family's own point.
template <typename Part>
auto Delegate(Part prices, Part draws, const Point& at, const Device& device) {
  return IsBlackScholes(at) ? prices({{"n", at.At("n")}}, device)
                            : draws({{"n", Side(at)}, {"type", "f32"}}, device);
}

Problem ProblemAt(const Point& at, const Device& device) {
  Problem problem = Delegate(black_scholes::ProblemAt, mandelbrot::ProblemAt, at, device);
  problem.work = {.items = static_cast<double>(problem.buffers.back().count),
                  .item_name = problem.work.item_name};
  return problem;
}

Method TunedAt(const Point& at, const Device& device) {
  Method method = Delegate(black_scholes::Tuned, mandelbrot::Tuned, at, device);
  if (method.program.files.empty()) method.program.files = {at.Word("work") + ".cl"};
  return method;
}

auto Use(Scope scope, Origin origin = Origin::kSource) {
  return [=](const Point& at, const Device& device) {
    Method method = TunedAt(at, device);
    method.scope = scope;
    method.origin = origin;
    return method;
  };
}

Method InParts(std::size_t parts, const Point& at, const Device& device) {
  const Problem problem = ProblemAt(at, device);
  if (device.is_cpu() || device.shares_host_memory) return WithoutCopies(problem, TunedAt(at, device));
  const std::size_t per_index = IsBlackScholes(at) ? black_scholes::kGpuWidth : Side(at);
  return ThroughPinnedMemory(problem, TunedAt(at, device), per_index, parts);
}

Method Pinned(const Point& at, const Device& device) { return InParts(1, at, device); }

// The last part's download overlaps with nothing, and each part costs a few commands. The sum of the two is
// least where the parts grow as the root of the size.
Method Overlapped(const Point& at, const Device& device) {
  constexpr double kItemsInOnePart = 1 << 16;
  const auto parts = static_cast<std::size_t>(std::sqrt(at.At("n").Number() / kItemsInOnePart));
  return InParts(std::max<std::size_t>(parts, 2), at, device);
}

Method Tbb(const Point& at, const Device& device) {
  return Delegate(black_scholes::Tbb, mandelbrot::Tbb, at, device);
}

FactFinder FirstUse(const std::string& work) {
  return [work](const Readings& readings) -> std::optional<Fact> {
    const std::optional<Reading> cold = readings.Last("cold", {{"work", work}});
    if (!cold) return std::nullopt;
    const auto [phase, seconds] =
        *std::ranges::max_element(cold->repetition.phases, {}, &PhaseSeconds::value_type::second);
    return Fact{"first_use_" + work,
                fmt::format("A first use of {} takes {{seconds}}, {{share}} of it for the {}.", work,
                            ToString(phase)),
                {{"seconds", Figure::Seconds(cold->seconds)},
                 {"share", Figure::Share(std::min(1.0, seconds / cold->seconds))}}};
  };
}

std::optional<Fact> BestCache(const Readings& readings) {
  return compile::WhichCache(readings, "cached", {{"work", "black_scholes"}});
}

// The size from which the device stays clearly ahead of the baseline, by the best way to move the data at
// each.
FactFinder Crossing(const std::string& work) {
  return [work](const Readings& readings) -> std::optional<Fact> {
    std::map<std::size_t, double, std::greater<>> best_speedups;
    for (const char* variant : {"warm", "pinned", "overlapped"}) {
      for (const Reading& row : readings.Series(variant, {{"work", work}})) {
        if (row.speedup) best_speedups[row.Size("n")] = std::max(best_speedups[row.Size("n")], *row.speedup);
      }
    }
    if (best_speedups.empty()) return std::nullopt;
    const auto [largest, speedup] = *best_speedups.begin();
    Fact fact{"no_crossing_" + work,
              "With its transfers, the fastest row of " + work + " is {speedup} tbb at n = {largest}",
              {{"largest", Figure::Count(largest)}, {"speedup", {Figure::Unit::kSpeedup, speedup}}}};
    const auto behind =
        std::ranges::find_if(best_speedups, [](const auto& best) { return best.second < kNoticeable; });
    if (behind != best_speedups.begin()) {
      fact.id = "crossing_" + work;
      fact.wording += ", and ahead from n = {from}";
      fact.figures["from"] = Figure::Count(std::prev(behind)->first);
    }
    fact.wording += '.';
    return fact;
  };
}

}  // namespace

Family Describe() {
  return {
      .name = "end_to_end",
      .question = "Where does the time go in one whole use, and does the device then still beat the CPU?",
      .reading =
          "These are wall times of the tuned kernels with all that goes with them. A program that runs once "
          "pays cold the first time, and driver_cache or cached after that. One that keeps its context, "
          "program and buffers pays warm, or less if it moves its data better. The rows up to warm are split "
          "into counters such as build_seconds and upload_seconds. To see whether the device wins beyond the "
          "default sizes, raise n with --set.",
      .axes = {{.name = "work", .meaning = "the problem", .words = {"black_scholes", "mandelbrot"}},
               {.name = "n",
                .meaning = "options, or pixels (rounded up to a square)",
                .growth = 1,
                .test_values = {1, 131, 1500}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"cold",
                    "A new process: context, build from source, allocation, upload, kernel, download.",
                    Use(Scope::kWholeUse),
                    {},
                    IsLargest},
                   {"driver_cache",
                    "The same in a second run, where the driver has kept what it compiled.",
                    Use(Scope::kWholeUse, Origin::kDriverCache),
                    {},
                    IsLargestBlackScholes},
                   {"cached",
                    "The same, with the program from a saved binary.",
                    Use(Scope::kWholeUse, Origin::kBinaryCache),
                    {},
                    IsLargest},
                   {"warm", "Upload, kernel and download alone, with ordinary host memory.",
                    Use(Scope::kRoundTrip)},
                   {"pinned",
                    "The same with pinned host memory; or with no copy, if the device shares the host's.",
                    Pinned},
                   {"overlapped",
                    "As pinned, in parts on two queues, so that uploads and downloads run at once.",
                    Overlapped,
                    {},
                    IsWorthCutting},
                   {"tbb", "The CPU baseline, on data that is already in place.", Tbb}},
      .techniques = {{.id = "transfers",
                      .advice = "move data through pinned memory, in parts whose transfers overlap",
                      .cure = "overlapped",
                      .slow = "warm",
                      .where = {{"work", "black_scholes"}},
                      .on = Devices::kWithOwnMemory,
                      .is_on_host = true},
                     {.id = "transfers",
                      .advice =
                          "map buffers in place of reading and writing them, since the memory is shared",
                      .cure = "pinned",
                      .slow = "warm",
                      .where = {{"work", "black_scholes"}},
                      .on = Devices::kWithHostMemory,
                      .is_on_host = true}},
      .facts = {Crossing("black_scholes"), Crossing("mandelbrot"), FirstUse("black_scholes"),
                FirstUse("mandelbrot"), BestCache},
  };
}

}  // namespace clgauge::families::end_to_end
