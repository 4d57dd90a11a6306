#include "families/black_scholes.h"

#include <string>
#include <vector>

#include <fmt/format.h>

#include "families/memory_bound.h"
#include "model/family.h"
#include "reference/black_scholes.h"

namespace clgauge::families::black_scholes {
namespace {

namespace host = reference::black_scholes;

constexpr std::size_t kBytesPerOption = 5 * sizeof(float);
constexpr std::size_t kMillion = 1'000'000;

DefaultPoints PointsFor(const Device& device) {
  DefaultPoints points{.key = Grid({{"n", {kMillion}}}), .further = Grid({{"n", {4096, 10 * kMillion}}})};
  const std::size_t beyond_cache = LargeCount(device) / 4;
  if (!device.is_cpu() && beyond_cache > 10 * kMillion) points.further.push_back({{"n", beyond_cache}});
  return points;
}

std::vector<Check> Checks(const Arrays& inputs) {
  const auto spots = inputs.In<float>("spots");
  const auto strikes = inputs.In<float>("strikes");
  const auto years = inputs.In<float>("years");
  const HostArray exact(spots.size() * sizeof(host::Prices<double>));
  const auto prices = exact.As<host::Prices<double>>();
  reference::ForRanges(spots.size(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) prices[i] = host::Oracle(spots[i], strikes[i], years[i]);
  });
  const auto check = [&](const std::string& buffer, double host::Prices<double>::*price) {
    return ExpectEach<float>(buffer, [=](std::size_t i) {
      return Expected{exact.As<host::Prices<double>>()[i].*price, host::Tolerance(spots[i], strikes[i])};
    });
  };
  return {check("calls", &host::Prices<double>::call), check("puts", &host::Prices<double>::put)};
}

std::size_t WidthOn(const Device& device) { return device.is_cpu() ? kLineFloats : kGpuWidth; }

Program ProgramFor(const Device& device, bool streaming) {
  return {.options = fmt::format("-DRATE={}f -DVOLATILITY={}f", host::kRate, host::kVolatility) +
                     Defines({{"WIDTH", WidthOn(device)}, {"STREAMING_STORES", streaming}}),
          .files = {"black_scholes.cl"}};
}

Method Naive(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  return {.program = ProgramFor(device, false),
          .steps = {Cover("naive", {n}, {GroupSize(device)},
                          {"spots", "strikes", "years", "calls", "puts", Int(n)})}};
}

host::Options OptionsIn(const Arrays& buffers) {
  return {buffers.In<float>("spots"), buffers.In<float>("strikes"), buffers.In<float>("years"),
          buffers.Out<float>("calls"), buffers.Out<float>("puts")};
}

Method Serial(const Point& /*at*/, const Device& /*device*/) {
  return HostMethod([](const Arrays& buffers) { host::Serial(OptionsIn(buffers)); });
}

bool UpToAMillion(const Point& at, const Device& /*device*/) { return at.Size("n") <= kMillion; }
bool UpToAMillionOnCpus(const Point& at, const Device& device) {
  return !device.is_cpu() || UpToAMillion(at, device);
}

std::optional<Fact> SmallestBatch(const Readings& readings) {
  const std::vector<Reading> series = readings.Series("tuned");
  if (series.size() < 2) return std::nullopt;
  return Versus("tuned", "tbb", series.front().id.point)(readings);
}

}  // namespace

Problem ProblemAt(const Point& at, const Device& /*device*/) {
  const std::size_t n = at.Size("n");
  return {.buffers = {Input<float>("spots", n, Uniform(5.0F, 30.0F)),
                      Input<float>("strikes", n, Uniform(1.0F, 100.0F)),
                      Input<float>("years", n, Uniform(0.25F, 10.0F)), Output<float>("calls", n),
                      Output<float>("puts", n)},
          .oracle = Checks,
          .work = {.bytes = static_cast<double>(n * kBytesPerOption),
                   .items = static_cast<double>(n),
                   .item_name = "options",
                   .shown = Rate::kItems,
                   .traffic = Traffic::kCopy},
          .oracle_bytes = n * sizeof(host::Prices<double>)};
}

Method Tuned(const Point& at, const Device& device) {
  const std::size_t n = at.Size("n");
  const std::size_t vectors = DivideUp(n, WidthOn(device));
  const std::size_t items = device.is_cpu() ? CpuItems(device, n) : vectors;
  return {.program = ProgramFor(device, WantsStreamingStores(device, n * kBytesPerOption)),
          .steps = {
              Cover("tuned", {items}, {device.is_cpu() ? 1 : GroupSize(device, 128)},
                    {"spots", "strikes", "years", "calls", "puts", Int(n), Int(DivideUp(vectors, items))})}};
}

Method Tbb(const Point& at, const Device& /*device*/) {
  const reference::Stores stores = HostStores(at.Size("n") * kBytesPerOption);
  return HostMethod([stores](const Arrays& buffers) { host::Tbb(OptionsIn(buffers), stores); });
}

Family Describe() {
  return {
      .name = "black_scholes",
      .question = "How much work does a launch need before it runs at full speed?",
      .reading =
          "An item is one option, priced as a call and as a put: 12 bytes read and 8 written. A few "
          "thousand take less time than a launch, so small sizes measure the launch, and the largest "
          "measures memory. These rows leave out the transfers and the build, which end_to_end adds.",
      .axes = {{.name = "n", .meaning = "options", .growth = 1, .test_values = {1, 3, 131, 9001}}},
      .points = PointsFor,
      .problem = ProblemAt,
      .variants =
          {{"naive", "The textbook formula, one option for each work-item.", Naive, {}, UpToAMillionOnCpus},
           {"tuned",
            "Vectors of options, one exponential for both tails, and short polynomials for exp and log.",
            Tuned},
           {"serial", "The textbook formula on one thread.", Serial, {}, UpToAMillion},
           {"tbb", "The arithmetic of tuned, in vectors on all cores.", Tbb}},
      .techniques = {{.id = "vectors",
                      .advice =
                          "compute in vector types such as float16, with short polynomials for exp and log",
                      .cure = "tuned",
                      .slow = "naive",
                      .on = Devices::kCpus},
                     {.id = "less_arithmetic",
                      .advice = "share what several results need, and use short polynomials for exp and log",
                      .cure = "tuned",
                      .slow = "naive",
                      .on = Devices::kGpus}},
      .facts = {SmallestBatch, Standing("tuned")},
  };
}

}  // namespace clgauge::families::black_scholes
