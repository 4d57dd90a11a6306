#include "counts/counted_run.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <set>
#include <span>
#include <variant>

#include "counts/readings.h"
#include "support/embedded.h"

namespace clgauge {
const EmbeddedFiles& CountingKernels();
}

namespace clgauge::analysis {
namespace {

namespace counters = source::counters;

// No name in a description has a space.
constexpr const char* kMarks = "counted marks";
constexpr const char* kTotals = "counted totals";
constexpr const char* kTallyProgram = "counted tally";

constexpr std::size_t kBufferSpacing = 4096;
constexpr std::size_t kMarksPerWord = 32;
constexpr std::size_t kSampleBytes = 16 << 20;  // of all kernels together
constexpr std::size_t kFewestWarps = 12;
constexpr std::size_t kMostWarps = 192;

WorkloadBuffer Zeros(const std::string& name, std::size_t bytes) {
  return {.name = name,
          .role = Role::kInOut,
          .type = BuiltInType("ulong").value(),
          .count = std::max<std::size_t>(1, DivideUp(bytes, sizeof(std::uint64_t))),
          .contents = std::vector<FieldFill>()};
}

}  // namespace

CountedRun::CountedRun(const Workload& plain, InstrumentedKernels kernels, const Device& device)
    : workload_(plain), kernels_(std::move(kernels)), device_(device) {
  workload_.keeps_result = false;
  workload_.scope = Scope::kSteps;
  workload_.batch = 1;
  PlaceBuffers();
  for (const WorkloadStep& step : plain.procedure.steps) {
    const auto* launch = std::get_if<Launch>(&step);
    if (Series* series = launch == nullptr ? nullptr : SeriesOf(*launch)) series->launches.push_back(*launch);
  }
  for (Series& series : series_) AddSeriesBuffers(series);

  std::vector<WorkloadStep>& steps = workload_.procedure.steps;
  steps.clear();
  std::vector<std::size_t> moved_to;
  for (WorkloadStep step : plain.procedure.steps) {
    moved_to.push_back(steps.size());
    if (auto* loop = std::get_if<RepeatWhile>(&step))
      loop->steps = steps.size() - moved_to[moved_to.size() - 1 - loop->steps];
    const auto* launch = std::get_if<Launch>(&step);
    if (Series* series = launch == nullptr ? nullptr : SeriesOf(*launch)) {
      AddLaunch(*launch, *series);
    } else {
      steps.push_back(std::move(step));
    }
  }

  std::size_t granule = kBufferSpacing;
  for (const Series& series : series_) granule = std::min(granule, series.kernel->granule);
  workload_.own_buffers.push_back(
      Zeros(kMarks, placed_bytes_ / granule / kMarksPerWord * sizeof(std::uint64_t)));
  workload_.own_buffers.push_back(Zeros(kTotals, totals_ * 2 * sizeof(std::uint64_t)));
  workload_.procedure.other_programs[kTallyProgram] = {
      .files = {"tally.cl"}, .texts = {{"tally.cl", std::string(CountingKernels().at("tally.cl"))}}};
}

void CountedRun::PlaceBuffers() {
  for (const WorkloadBuffer& buffer : workload_.AllBuffers()) {
    const std::uint64_t bytes = buffer.type.bytes * buffer.count;
    if (buffer.view) {
      const Placed& parent = placed_.at(buffer.view->parent);
      placed_[buffer.name] = {{bytes, parent.bounds.address + buffer.view->byte_offset}, parent.whole};
    } else {
      placed_[buffer.name] = {{bytes, placed_bytes_}, buffer.name};
      placed_bytes_ += RoundUp(bytes, kBufferSpacing);
    }
  }
}

CountedRun::Series* CountedRun::SeriesOf(const Launch& launch) {
  const auto kernel = kernels_.find({launch.program, launch.kernel});
  if (kernel == kernels_.end()) return nullptr;
  for (Series& series : series_) {
    if (series.kernel == &kernel->second && series.launches.front().timed == launch.timed) return &series;
  }
  return &series_.emplace_back(
      Series{.kernel = &kernel->second, .name = fmt::format("counted {}", series_.size())});
}

void CountedRun::AddSeriesBuffers(Series& series) {
  const counters::CounterLayout layout = series.kernel->Layout();
  const std::size_t affordable = kSampleBytes / series_.size() / (layout.RowBytes() * device_.warp_lanes);
  const bool is_timed = series.launches.front().timed;
  series.sample = SampleWarps(
      series.launches, is_timed ? std::clamp(affordable, kFewestWarps, kMostWarps) : 0, device_.warp_lanes);
  workload_.own_buffers.push_back(Zeros(series.name, layout.Row(series.sample.rows())));

  const std::span table = std::as_bytes(std::span(series.sample.table));
  const std::filesystem::path file = scratch_.path() / series.name;
  ReplaceFile(file, {reinterpret_cast<const char*>(table.data()), table.size()});
  WorkloadBuffer& chosen = workload_.own_buffers.emplace_back(Zeros(series.name + " chosen", table.size()));
  chosen.role = Role::kInput;
  chosen.contents = FileContents{.path = file};

  workload_.procedure.other_programs[series.name] = series.kernel->program;
}

counters::Bounds CountedRun::BoundsOf(const Argument& argument) const {
  if (const auto* name = std::get_if<std::string>(&argument)) return placed_.at(*name).bounds;
  if (const auto* local = std::get_if<LocalMemory>(&argument)) return {.bytes = local->bytes};
  const auto* sampler = std::get_if<ImageSampler>(&argument);
  return {.bytes = sampler != nullptr && sampler->normalized ? 1U : 0U};
}

void CountedRun::AddLaunch(Launch launch, Series& series) {
  std::set<std::string> touched;
  for (const Argument& argument : launch.arguments) {
    if (const auto* name = std::get_if<std::string>(&argument)) touched.insert(placed_.at(*name).whole);
  }
  launch.program = series.name;
  launch.arguments.insert(launch.arguments.end(),
                          {series.name, kMarks, series.name + " chosen", ScalarOf(series.next_item)});
  for (const std::size_t index : series.kernel->bounded_parameters) {
    launch.arguments.emplace_back(ScalarOf(BoundsOf(launch.arguments.at(index))));
  }
  series.next_item += Volume(launch.global);
  workload_.procedure.steps.emplace_back(std::move(launch));
  for (const std::string& buffer : touched) AddTally(buffer, series);
}

void CountedRun::AddTally(const std::string& buffer, Series& series) {
  constexpr std::size_t kMostItems = 1 << 14;
  if (series.totals.emplace(buffer, totals_).second) ++totals_;
  const auto [bytes, address] = placed_.at(buffer).bounds;
  const std::size_t bytes_per_word = series.kernel->granule * kMarksPerWord;
  const std::uint64_t first = address / bytes_per_word;
  const std::uint64_t words = DivideUp(bytes, bytes_per_word);
  const std::size_t group = std::min<std::size_t>(64, device_.max_group_size);
  workload_.procedure.steps.emplace_back(Launch{
      .kernel = "tally",
      .global = {RoundUp(std::clamp<std::size_t>(words / 16, 1, kMostItems), group)},
      .local = {group},
      .arguments = {kMarks, ScalarOf(first), ScalarOf(first + words), kTotals, Int(series.totals.at(buffer))},
      .program = kTallyProgram});
}

std::vector<std::string> CountedRun::BuffersToRead() const {
  std::vector<std::string> names{kTotals};
  for (const Series& series : series_) names.push_back(series.name);
  return names;
}

Counts CountedRun::Read(const std::map<std::string, std::vector<std::byte>>& buffers) const {
  Counts counts{.warp_lanes = device_.warp_lanes, .segment_bytes = device_.segment_bytes};
  for (const Series& series : series_) {
    const Launch& launch = series.launches.front();
    const Readings readings(*series.kernel, series.sample, buffers.at(series.name), counts.segment_bytes);
    for (OutOfBounds& stray : readings.Strays()) {
      stray.kernel = launch.kernel;
      counts.out_of_bounds.push_back(std::move(stray));
    }
    if (!launch.timed) continue;
    KernelCounts& kernel = counts.kernels.emplace_back(KernelCounts{.kernel = launch.kernel,
                                                                    .program = launch.program,
                                                                    .work_items = readings.WorkItems(),
                                                                    .lines = readings.Lines()});
    for (const auto& [buffer, total] : series.totals) {
      std::array<std::uint64_t, 2> marks{};
      std::memcpy(marks.data(), &buffers.at(kTotals).at(total * sizeof marks), sizeof marks);
      kernel.buffers[buffer] = {static_cast<double>(marks[0] * series.kernel->granule),
                                static_cast<double>(marks[1] * series.kernel->granule)};
    }
  }
  return counts;
}

}  // namespace clgauge::analysis
