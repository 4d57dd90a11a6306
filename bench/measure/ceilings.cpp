#include "measure/ceilings.h"

#include <algorithm>
#include <array>
#include <optional>

#include "execute/attempt.h"
#include "model/machine.h"
#include "stats/sample.h"

namespace clgauge {
namespace {

constexpr std::size_t kLeastSamples = 4;  // the fewest that have a middle half

bool IsBeyondCaches(const Problem& problem, const Device& device) {
  std::size_t bytes = 0;
  for (const Buffer& buffer : problem.buffers) bytes += buffer.view ? 0 : buffer.bytes();
  return bytes >= BeyondCacheBytes(device);
}

std::pair<PlannedRow, Demand> RowThatSets(Ceiling ceiling, const std::vector<Family>& families,
                                          const Device& device) {
  const Selection selection{.filter = ceiling.side == Side::kHost ? "/tbb/" : "/tuned/"};
  for (const PlannedRow& row : PlanRows(families, device, selection)) {
    const Work work = row.DescribeProblem(device).work;
    const auto resource =
        work.traffic ? ResourceOf(*work.traffic) : ResourceOf(work.precision.value_or(Precision::kF32));
    if (!work.sets_ceiling || resource != ceiling.resource) continue;
    for (const Demand& demand : DemandsOf(row.Describe(device), device, false)) {
      if (demand.ceiling == ceiling) return {row, demand};
    }
  }
  throw Unsupported("the device has too little memory for arrays beyond its caches");
}

}  // namespace

std::vector<Demand> DemandsOf(const Case& described, const Device& device, bool flushes_cache) {
  const auto& [problem, method] = described;
  const Work& work = problem.work;
  std::vector<Demand> demands;
  if (!method.has_ceiling || method.scope != Scope::kSteps) return demands;
  const Side side = method.IsOnHost() ? Side::kHost : Side::kDevice;
  // The suite's small problems pass over their data many times in an iteration.
  const bool starts_cold = flushes_cache && !work.sets_ceiling;
  if (work.traffic && (starts_cold || IsBeyondCaches(problem, method.IsOnHost() ? HostAsDevice() : device))) {
    demands.push_back({{side, ResourceOf(*work.traffic)}, method.traffic_bytes.value_or(work.bytes)});
  }
  if (work.precision) demands.push_back({{side, ResourceOf(*work.precision)}, work.flops});
  return demands;
}

double CeilingMeter::Sample(Ceiling ceiling) {
  if (context_.device_context.device().is_cpu()) ceiling.side = Side::kDevice;
  if (!references_.contains(ceiling)) {
    on_preparing(ceiling);
    Reference reference = Prepare(ceiling);
    references_[ceiling] = std::move(reference);
    on_preparing(std::nullopt);
  }
  return references_.at(ceiling).Sample();
}

double CeilingMeter::Measure(Ceiling ceiling) {
  constexpr double kLeastSeconds = 0.01;
  std::vector<double> rates{Sample(ceiling)};
  for (const Stopwatch stopwatch; rates.size() < kLeastSamples || stopwatch.Seconds() < kLeastSeconds;)
    rates.push_back(Sample(ceiling));
  return InterquartileMean(rates);
}

CeilingMeter::Reference CeilingMeter::Prepare(Ceiling ceiling) {
  constexpr double kAffordableShare = 0.08;  // four of them leave half of the memory to the rows, and more
  std::erase_if(references_, [&](const auto& held) {
    return ceiling.is_memory() && held.first.resource != ceiling.resource &&
           held.second.sampler->memory_share() > kAffordableShare;
  });
  if (!context_.device_context.device().is_cpu()) return PrepareOneSide(ceiling);

  // Kernels and host code share this hardware, so the better of the two shows what it can do.
  Reference host = PrepareOneSide({Side::kHost, ceiling.resource});
  Reference device;
  if (AttemptRecoverable([&] { device = PrepareOneSide(ceiling); })) return host;
  const std::array rates{host.Sample(), device.Sample(), host.Sample(), device.Sample()};
  return std::move(std::max(rates[1], rates[3]) > std::max(rates[0], rates[2]) ? device : host);
}

CeilingMeter::Reference CeilingMeter::PrepareOneSide(Ceiling ceiling) {
  const auto [row, demand] = RowThatSets(ceiling, families_, context_.device_context.device());
  Measurand measurand = MeasurandOf(row);
  measurand.is_aside = true;
  Reference reference{std::make_unique<Sampler>(context_, measurand), demand.amount};
  reference.Sample();
  reference.sampler->Finish();
  return reference;
}

CeilingTurns::CeilingTurns(CeilingMeter& meter, const std::vector<Ceiling>& ceilings) : meter_(meter) {
  for (const Ceiling ceiling : ceilings) rates_[ceiling];
}

void CeilingTurns::Take() {
  since_turn_.Lap();
  for (auto& [ceiling, rates] : rates_) rates.push_back(meter_.Sample(ceiling));
  // The first may include preparing.
  last_turn_seconds_ = since_turn_.Lap();
  if (++turns_ == 1) last_turn_seconds_ = 0;
}

void CeilingTurns::TakeIfDue() {
  constexpr double kShortestRowTurn = 0.005;
  if (turns_ == 0 || since_turn_.Seconds() > std::max(kShortestRowTurn, 1.5 * last_turn_seconds_)) Take();
}

void CeilingTurns::Conclude(std::vector<Demand>& demands) {
  while (turns_ < kLeastSamples) Take();
  for (Demand& demand : demands) {
    if (rates_.contains(demand.ceiling)) SetRate(demand, rates_.at(demand.ceiling));
  }
}

void SetRate(Demand& demand, const std::vector<double>& samples) {
  constexpr double kMostSpread = 0.15;
  const std::vector<double> middle = MiddleHalf(samples);
  demand.rate = Mean(middle);
  demand.is_steady = middle.back() - middle.front() <= kMostSpread * *demand.rate;
}

}  // namespace clgauge
