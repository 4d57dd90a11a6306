#include <algorithm>
#include <cmath>

#include "families/black_scholes.h"
#include "families/mandelbrot.h"
#include "model/family.h"
#include "support/units.h"

namespace clgauge::families::end_to_end {
namespace {

std::size_t Largest(const Device& device) { return device.is_cpu() ? 1 << 20 : 1 << 24; }

DefaultPoints PointsFor(const Device& device) {
  const Sweep works{"work", {"black_scholes", "mandelbrot"}};
  return {.key = Grid({works, {"n", {Largest(device)}}}),
          .further = Grid({works, {"n", {1 << 12, 1 << 16, 1 << 20}}})};
}

// A new process costs seconds, and its fixed costs show at any size.
bool IsLargest(const Point& at, const Device& device) { return at.Size("n") == Largest(device); }

// Calls the same part of whichever family does the work, at that family's own point.
template <typename Part>
auto Delegate(Part prices, Part draws, const Point& at, const Device& device) {
  if (at.Word("work") == "black_scholes") return prices({{"n", at.At("n")}}, device);
  const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(at.At("n").Number())));
  return draws({{"n", side}, {"type", "f32"}}, device);
}

Problem ProblemAt(const Point& at, const Device& device) {
  Problem problem = Delegate(black_scholes::ProblemAt, mandelbrot::ProblemAt, at, device);
  problem.work = {.items = static_cast<double>(problem.buffers.back().count)};
  return problem;
}

auto Use(Scope scope, Origin origin = Origin::kSource) {
  return [=](const Point& at, const Device& device) {
    Method method = Delegate(black_scholes::Tuned, mandelbrot::Tuned, at, device);
    if (method.program.files.empty()) method.program.files = {at.Word("work") + ".cl"};
    method.scope = scope;
    method.origin = origin;
    return method;
  };
}

Method Tbb(const Point& at, const Device& device) {
  return Delegate(black_scholes::Tbb, mandelbrot::Tbb, at, device);
}

std::string LargestPhase(const Reading& row) {
  const auto [phase, seconds] =
      *std::ranges::max_element(row.repetition.phases, {}, &PhaseSeconds::value_type::second);
  return fmt::format("{} of it {}", FormatPercent(std::min(1.0, seconds / row.seconds)), ToString(phase));
}

// From which size a variant stays clearly ahead of the baseline.
std::string Crossing(const std::vector<Reading>& series) {
  const auto wins = [](const Reading& row) { return row.speedup >= kNoticeable; };
  auto first = series.end();
  while (first != series.begin() && wins(first[-1])) --first;
  if (first == series.end()) return fmt::format("never beats tbb up to n = {}", series.back().Size("n"));
  return fmt::format("beats tbb {} n = {}", first == series.begin() ? "already at" : "from",
                     first->Size("n"));
}

Sentence Verdict(const std::string& work) {
  return [work](const Readings& readings) {
    std::string text;
    for (const char* variant : {"cold", "warm"}) {
      const std::vector<Reading> series = readings.Series(variant, {{"work", work}});
      if (series.empty() || !series.back().speedup) continue;
      text += fmt::format("{} a {} use {} ({} at n = {}, {})", text.empty() ? "For " + work + "," : ";",
                          variant, Crossing(series), FormatSeconds(series.back().seconds),
                          series.back().Size("n"), LargestPhase(series.back()));
    }
    return text.empty() ? text : text + '.';
  };
}

}  // namespace

Family Describe() {
  return {
      .name = "end_to_end",
      .question = "Where does the time go in one whole use, and from what size does the device beat the CPU?",
      .reading =
          "These are wall times of the tuned kernels with all that goes with them, each split into counters "
          "such as build_seconds and upload_seconds. A program that runs once pays cold or cached; one that "
          "keeps its context, program and buffers pays warm. Data moves through ordinary host memory, and "
          "allocation includes the first write to each output. To find a crossing beyond the default sizes, "
          "raise n with --set.",
      .axes = {{.name = "work", .meaning = "the problem", .words = {"black_scholes", "mandelbrot"}},
               {.name = "n", .meaning = "options, or pixels (rounded up to a square)", .growth = 1}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"cold",
                    "A new process: context, build from source, allocation, upload, kernel, download.",
                    Use(Scope::kWholeUse),
                    {},
                    IsLargest},
                   {"cached",
                    "The same, with the program from a saved binary.",
                    Use(Scope::kWholeUse, Origin::kBinaryCache),
                    {},
                    IsLargest},
                   {"warm", "Upload, kernel and download alone.", Use(Scope::kRoundTrip)},
                   {"tbb", "The CPU baseline, on data that is already in place.", Tbb}},
      .finding = {Verdict("black_scholes"), Verdict("mandelbrot")},
  };
}

}  // namespace clgauge::families::end_to_end
