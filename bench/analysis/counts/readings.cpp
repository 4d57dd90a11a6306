#include "counts/readings.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "counts/request.h"

namespace clgauge::analysis {
namespace {

namespace counters = source::counters;
using source::Space;

std::uint64_t KeyOf(std::uint64_t word) { return word >> counters::kAddressBits; }
std::uint64_t AddressOf(std::uint64_t word) { return word ^ (KeyOf(word) << counters::kAddressBits); }

// Each of a warp's sampled passes, as the words that its lanes hold; 0 for a lane that took no part.
template <typename Word>
std::vector<std::vector<std::uint64_t>> SampledPasses(const WarpSample::Warp& warp, Word word) {
  std::vector<std::vector<std::uint64_t>> passes;
  for (std::size_t slot = 0; slot < counters::kSlots; ++slot) {
    std::vector<std::uint64_t> lanes(warp.lanes);
    for (std::size_t lane = 0; lane < warp.lanes; ++lane) lanes[lane] = word(warp.first_row + lane, slot);
    const std::uint64_t key = KeyOf(std::ranges::max(lanes));
    std::ranges::replace_if(
        lanes, [&](std::uint64_t held) { return KeyOf(held) != key; }, 0);
    if (key != 0) passes.push_back(std::move(lanes));
  }
  return passes;
}

std::optional<std::int64_t> Median(std::vector<std::int64_t> values) {
  if (values.empty()) return std::nullopt;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// Counts the pairs of accesses from different warps, and those of them that meet.
class Meetings {
 public:
  void AddWarp(const std::vector<std::uint64_t>& addresses) {
    pairs_ += static_cast<double>(addresses.size()) * earlier_count_;
    for (const std::uint64_t address : addresses) met_ += earlier_[address];
    for (const std::uint64_t address : addresses) ++earlier_[address];
    earlier_count_ += static_cast<double>(addresses.size());
  }

  std::optional<double> SharedAddresses() const {
    return met_ > 0 ? std::optional(pairs_ / met_) : std::nullopt;
  }

 private:
  std::unordered_map<std::uint64_t, double> earlier_;
  double earlier_count_ = 0;
  double pairs_ = 0;
  double met_ = 0;
};

}  // namespace

Readings::Readings(const source::Instrumented& kernel, const WarpSample& sample,
                   std::span<const std::byte> counters, std::size_t segment_bytes)
    : kernel_(&kernel),
      sample_(&sample),
      counters_(counters),
      layout_(kernel.Layout()),
      segment_bytes_(segment_bytes) {}

template <typename Value>
const Value& Readings::At(std::size_t offset) const {
  return *reinterpret_cast<const Value*>(counters_.data() + offset);
}

const counters::BlockSample& Readings::BlockSample(std::size_t row, std::size_t block) const {
  return At<counters::BlockSample>(layout_.Row(row) + counters::CounterLayout::BlockInRow(block));
}

const counters::SiteSample& Readings::SiteSample(std::size_t row, std::size_t site) const {
  return At<counters::SiteSample>(layout_.Row(row) + layout_.SiteInRow(site));
}

double Readings::Executions(std::size_t block) const {
  std::uint64_t sum = 0;
  for (std::size_t stripe = 0; stripe < counters::kStripes; ++stripe) {
    sum += At<std::uint64_t>(layout_.Stripe(stripe) + block * sizeof sum);
  }
  return static_cast<double>(sum);
}

// How often the warp ran the block. That is exact if its busiest lane took part each time, as in a loop that
// lanes only leave. Else it follows from the lanes that took part in the sampled passes.
double Readings::Passes(const WarpSample::Warp& warp, std::size_t block) const {
  std::vector<double> executions(warp.lanes);
  for (std::size_t lane = 0; lane < warp.lanes; ++lane) {
    executions[lane] = static_cast<double>(BlockSample(warp.first_row + lane, block).executions);
  }
  const auto busiest = std::ranges::max_element(executions);
  if (*busiest == 0) return 0;
  const auto passes = SampledPasses(
      warp, [&](std::size_t row, std::size_t slot) { return BlockSample(row, block).keys[slot]; });
  bool is_exact = true;
  double taking_part = 0;
  for (const std::vector<std::uint64_t>& lanes : passes) {
    is_exact = is_exact && lanes[static_cast<std::size_t>(busiest - executions.begin())] != 0;
    taking_part += static_cast<double>(std::ssize(lanes) - std::ranges::count(lanes, 0));
  }
  if (is_exact) return *busiest;
  const double all = std::accumulate(executions.begin(), executions.end(), 0.0);
  return std::max(*busiest, all / taking_part * static_cast<double>(passes.size()));
}

Readings::Activity Readings::ActivityOf(std::size_t block) const {
  Activity activity;
  for (const WarpSample::Warp& warp : sample_->warps)
    activity.present += Passes(warp, block) * static_cast<double>(warp.lanes);
  for (std::size_t row = 0; row < sample_->rows(); ++row)
    activity.active += static_cast<double>(BlockSample(row, block).executions);
  return activity;
}

std::optional<Pattern> Readings::PatternOf(std::size_t site) const {
  const source::Site& access = kernel_->sites[site];
  const bool has_segments = access.space == Space::kGlobal || access.space == Space::kConstant;
  Pattern sums{.bank_passes = 0, .collisions = 0};
  double requests = 0;
  Meetings meetings;
  for (const WarpSample::Warp& warp : sample_->warps) {
    auto passes = SampledPasses(
        warp, [&](std::size_t row, std::size_t slot) { return SiteSample(row, site).keyed_addresses[slot]; });
    if (passes.empty()) continue;
    const double weight = Passes(warp, access.block) / static_cast<double>(passes.size());
    const auto add = [&](double& sum, auto value) { sum += weight * static_cast<double>(value); };
    std::vector<std::uint64_t> all;
    for (std::vector<std::uint64_t>& addresses : passes) {
      std::erase(addresses, 0);
      std::ranges::transform(addresses, addresses.begin(), AddressOf);
      std::ranges::sort(addresses);
      const std::size_t used = BlocksTouched(addresses, access.bytes, 1);
      add(requests, 1);
      add(sums.lanes, addresses.size());
      add(sums.addresses, BlocksTouched(addresses, 1, 1));
      add(sums.used_bytes, used);
      add(sums.fetched_bytes,
          has_segments ? BlocksTouched(addresses, access.bytes, segment_bytes_) * segment_bytes_ : used);
      add(sums.bank_passes, access.space == Space::kLocal ? BankPasses(addresses, access.bytes) : 1);
      add(sums.collisions, MostAtOneAddress(addresses));
      all.insert(all.end(), addresses.begin(), addresses.end());
    }
    meetings.AddWarp(all);
  }
  if (requests == 0) return std::nullopt;
  return Pattern{.lanes = sums.lanes / requests,
                 .addresses = sums.addresses / requests,
                 .used_bytes = sums.used_bytes / requests,
                 .fetched_bytes = sums.fetched_bytes / requests,
                 .bank_passes = sums.bank_passes / requests,
                 .collisions = sums.collisions / requests,
                 .shared_addresses = meetings.SharedAddresses(),
                 .strides = {Stride(site, 0), Stride(site, 1), Stride(site, 2)},
                 .loop_stride = LoopStride(site)};
}

std::optional<std::int64_t> Readings::Stride(std::size_t site, std::size_t dimension) const {
  std::vector<std::int64_t> strides;
  for (std::size_t row = 0; row < sample_->rows(); ++row) {
    const std::optional<std::size_t> next = sample_->neighbours[row][dimension];
    if (!next) continue;
    const auto& own = SiteSample(row, site).keyed_addresses;
    const auto& other = SiteSample(*next, site).keyed_addresses;
    for (std::size_t slot = 0; slot < counters::kSlots; ++slot) {
      if (own[slot] != 0 && KeyOf(own[slot]) == KeyOf(other[slot]))
        strides.push_back(static_cast<std::int64_t>(other[slot] - own[slot]));
    }
  }
  return Median(std::move(strides));
}

std::optional<std::int64_t> Readings::LoopStride(std::size_t site) const {
  std::vector<std::int64_t> steps;
  for (std::size_t row = 0; row < sample_->rows(); ++row) {
    const counters::SiteSample& sample = SiteSample(row, site);
    for (std::size_t slot = 0; slot < counters::kSlots; ++slot) {
      if (sample.keyed_addresses[slot] != 0 && sample.steps[slot] != counters::kNoStep)
        steps.push_back(sample.steps[slot]);
    }
  }
  return Median(std::move(steps));
}

std::vector<LineCounts> Readings::Lines() const {
  std::map<source::Line, std::pair<LineCounts, Activity>> by_line;
  for (std::size_t block = 0; block < kernel_->blocks.size(); ++block) {
    const double executions = Executions(block);
    const Activity activity = ActivityOf(block);
    for (const auto& [line, work] : kernel_->blocks[block].lines) {
      auto& [counts, sum] = by_line[line];
      counts.executions = std::max(counts.executions, executions);
      counts.arithmetic.Add(work.arithmetic, executions);
      for (const auto& [name, calls] : work.built_ins)
        counts.built_ins[name] += executions * static_cast<double>(calls);
      sum = {sum.active + activity.active, sum.present + activity.present};
    }
  }
  for (std::size_t site = 0; site < kernel_->sites.size(); ++site) {
    const source::Site& access = kernel_->sites[site];
    by_line[access.line].first.accesses.push_back({access, Executions(access.block), PatternOf(site)});
  }
  std::vector<LineCounts> lines;
  for (auto& [line, found] : by_line) {
    auto& [counts, activity] = found;
    counts.line = line;
    if (activity.present > 0) counts.active_share = activity.active / activity.present;
    lines.push_back(std::move(counts));
  }
  return lines;
}

std::vector<OutOfBounds> Readings::Strays() const {
  std::vector<OutOfBounds> all;
  for (std::size_t site = 0; site < kernel_->sites.size(); ++site) {
    const auto& strays = At<counters::Strays>(layout_.StraysOf(site));
    if (strays.count == 0) continue;
    OutOfBounds& found = all.emplace_back(OutOfBounds{.site = kernel_->sites[site],
                                                      .count = static_cast<double>(strays.count),
                                                      .global_id = {strays.x, strays.y, strays.z}});
    if (strays.object >= kernel_->objects.size()) continue;
    found.buffer = kernel_->objects[strays.object];
    found.offset = strays.offset;
    found.buffer_bytes = strays.object_bytes;
  }
  return all;
}

}  // namespace clgauge::analysis
