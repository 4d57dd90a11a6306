#include "reference/math.h"

#include <algorithm>
#include <iterator>

#include "families/launch_shapes.h"
#include "model/family.h"
#include "support/units.h"

namespace clgauge::families::math {
namespace {

using reference::math::Function;
using reference::math::Functions;
using reference::math::Ulp;

constexpr const char* kErrorKey = "error_ulp";

// Arguments are multiples of 2^-22 from 0.5 to 3.125, so floats hold them exactly however they are computed.
constexpr double kSpacing = 0x1p-12;
constexpr std::size_t kDistinctInputs = 4096;  // then they repeat, which keeps the oracle cheap

// OpenCL gives native_ functions no bound. This is that of its half_ functions, and no less near a zero.
constexpr double kFastTolerance = 0x1p-10;

std::size_t Calls(const Device& device) { return device.is_simulator ? 8 : 512; }

float Argument(std::size_t i, std::uint64_t /*bits*/) {
  return static_cast<float>(0.5 +
                            0x1p-22 * static_cast<double>(RandomBits(0, i % kDistinctInputs) % (10 << 20)));
}

const Function& FunctionAt(const Point& at) {
  return *std::ranges::find(Functions(), at.Word("fn"), &Function::name);
}

std::vector<std::string> FunctionNames() {
  std::vector<std::string> names;
  for (const Function& function : Functions()) names.emplace_back(function.name);
  return names;
}

// The error that one call may have, as a share of its value and as an amount.
struct Accuracy {
  double ulp = 0;
  double absolute = 0;
};

Check CheckValues(const Function& function, Accuracy accuracy, std::span<const float> in) {
  const auto judge = [=](const HostArray& got) {
    const auto values = got.As<const float>();
    RequireEach("values", values, [&](std::size_t i) {
      const double exact = function.exact(in[i]);
      return Expected{exact, accuracy.ulp * Ulp(exact) + accuracy.absolute};
    });
    double worst = 0;
    for (std::size_t i = 0; i < std::min(in.size(), kDistinctInputs); ++i) {
      const double exact = function.exact(in[i]);
      if (exact != 0) worst = std::max(worst, std::abs(values[i] - exact) / Ulp(exact));
    }
    return Remarks{.label = fmt::format("error {} ULP", FormatNumber(worst)),
                   .figures = {{kErrorKey, worst}}};
  };
  return {.buffer = "values", .judge = judge};
}

Check CheckSums(const Function& function, Accuracy accuracy, std::span<const float> in, std::size_t calls) {
  std::vector<Expected> sums(std::min(in.size(), kDistinctInputs));
  const auto terms = static_cast<double>(calls);
  reference::ForRanges(sums.size(), 64, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const auto [value, magnitude] = reference::math::Oracle(function, in[i], kSpacing, calls);
      // A ULP is at most two roundoffs, and each addition rounds once.
      sums[i] = {value,
                 (2 * accuracy.ulp + terms) * kRoundoff<float> * magnitude + terms * accuracy.absolute};
    }
  });
  return ExpectEach<float>("sums", [sums = std::move(sums)](std::size_t i) { return sums[i % sums.size()]; });
}

Oracle Within(Accuracy accuracy, const Point& at, const Device& device) {
  return [accuracy, function = FunctionAt(at), calls = Calls(device)](const Arrays& inputs) {
    const auto in = inputs.In<float>("in");
    return std::vector{CheckValues(function, accuracy, in), CheckSums(function, accuracy, in, calls)};
  };
}

DefaultPoints PointsFor(const Device& device) {
  const std::vector<std::string> names = FunctionNames();
  const Sweep n{"n", {device.is_cpu() ? 1 << 13 : 1 << 21}};
  return {.key = Grid({n, {"fn", {"sin"}}}), .further = Grid({n, {"fn", {names.begin(), names.end()}}})};
}

Problem ProblemAt(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const Function& function = FunctionAt(at);
  return {.buffers = {Input<float>("in", n, Argument), Output<float>("values", n), Output<float>("sums", n)},
          .oracle =
              Within({.ulp = device.is_embedded ? function.embedded_ulp : function.allowed_ulp}, at, device),
          .work = {.items = static_cast<double>(n * Calls(device)), .item_name = "calls"}};
}

Method Calling(std::string_view prefix, const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const std::string name = at.Word("fn");
  return {.program = {fmt::format("-DFUNCTION={}{}", prefix, name == "div" ? "quotient" : name)},
          .steps = {Cover("evaluate", {n}, {GroupSize(device)},
                          {"in", "values", "sums", Int(n), Int(Calls(device)), Float(kSpacing)})}};
}

Oracle Roughly(const Point& at, const Device& device) {
  return Within({.ulp = kFastTolerance / (2 * kRoundoff<float>), .absolute = kFastTolerance}, at, device);
}

Method Precise(const Point& at, const Device& device) { return Calling("", at, device); }

Method Relaxed(const Point& at, const Device& device) {
  Method method = Calling("", at, device);
  method.program.options += " -cl-fast-relaxed-math";
  method.oracle = Roughly(at, device);
  return method;
}

Method Native(const Point& at, const Device& device) {
  Method method = Calling("native_", at, device);
  method.oracle = Roughly(at, device);
  return method;
}

// The faster of the two inexact forms of a function, and what it gives up.
FactFinder Trade(const std::string& function) {
  return [function](const Readings& readings) -> std::optional<Fact> {
    auto best = readings.Pair("native", "precise", {{"fn", function}});
    const auto relaxed = readings.Pair("relaxed", "precise", {{"fn", function}});
    if (!best || (relaxed && relaxed->first.Rate() > kNoticeable * best->first.Rate())) best = relaxed;
    if (!best) return std::nullopt;
    const auto& [fast, precise] = *best;
    const auto error = [](const Reading& row) {
      return Figure::Number(row.measurement->remarks.figures.at(kErrorKey));
    };
    return Fact{
        fmt::format("{}_{}", fast.id.variant, function),
        fmt::format(
            "For {}, {} is {{speedup}} precise, with an error of {{error}} ULP against {{precise_error}}.",
            function, fast.id.variant),
        {{"speedup", Figure::Speedup(fast, precise)},
         {"error", error(fast)},
         {"precise_error", error(precise)}}};
  };
}

std::vector<FactFinder> Trades() {
  std::vector<FactFinder> trades;
  std::ranges::transform(FunctionNames(), std::back_inserter(trades), Trade);
  return trades;
}

}  // namespace

Family Describe() {
  return {
      .name = "math",
      .question = "What do built-in functions cost, and how much accuracy do the fast ones lose?",
      .reading =
          "The rates count calls, each with two additions around it. The error is the largest seen in "
          "single calls at 4096 arguments from 0.5 to 3, in units in the last place (ULP) of a float. Fast "
          "functions tend to keep a fixed absolute error, which is many ULP where the result is small, as "
          "log's is near 1. Relaxed math also lets the compiler reorder the sum, and so vectorise the loop "
          "on a CPU. Rows of precise must meet OpenCL's bounds, and the others must be right to ten bits.",
      .axes = {{.name = "n", .meaning = "work-items, each of which makes 512 calls", .growth = 1},
               {.name = "fn", .meaning = "the function, in single precision", .words = FunctionNames()}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants = {{"precise", "The ordinary built-in, or the / operator.", Precise},
                   {"relaxed", "The same source, built with -cl-fast-relaxed-math.", Relaxed},
                   {"native", "The native_ function, whose accuracy is the device's choice.", Native}},
      .techniques = {{.id = "native_math",
                      .advice = "call native_ functions where ten right bits are enough",
                      .cure = "native",
                      .slow = "precise",
                      .where = {{"fn", "sin"}}}},
      .facts = Trades(),
  };
}

}  // namespace clgauge::families::math
