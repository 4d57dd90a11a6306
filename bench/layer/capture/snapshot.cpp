#include "layer/capture/snapshot.h"

#include <filesystem>
#include <utility>

#include <sys/stat.h>

#include "layer/files.h"
#include "support/channel.h"

namespace clgauge::layer {
namespace {

ArgumentRecord RecordOf(const Argument& argument, const std::optional<Footprint::Place>& place) {
  using Kind = ArgumentRecord::Kind;
  if (place)
    return {.kind = Kind::kMemory, .bytes = place->bytes, .memory = place->region, .offset = place->offset};
  if (argument.kind == Argument::Kind::kSizeAlone) return {Kind::kSizeAlone, argument.bytes};
  if (argument.kind != Argument::Kind::kSampler) return {Kind::kValue, argument.bytes, argument.value};
  const auto query = driver.clGetSamplerInfo;
  auto* sampler = static_cast<cl_sampler>(argument.handle());
  return {.kind = Kind::kSampler,
          .is_normalized = Info<cl_bool>(query, sampler, CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE,
          .addressing = Info<cl_addressing_mode>(query, sampler, CL_SAMPLER_ADDRESSING_MODE),
          .filter = Info<cl_filter_mode>(query, sampler, CL_SAMPLER_FILTER_MODE)};
}

}  // namespace

Snapshot::Snapshot(const Launch& launch, const KernelObject& object, Footprint footprint,
                   std::uint64_t signature)
    : regions_(std::move(footprint.regions)), before_(regions_.size()), after_(regions_.size()) {
  const contract::NdRange& range = launch.range;
  const auto listed = [&](const contract::NdRange::Sizes& sizes) {
    return std::vector(sizes.data(), sizes.data() + range.dimensions);
  };
  record_ = {.signature = signature, .global = listed(range.global), .offset = listed(range.offset)};
  if (range.has_local()) record_.local = listed(range.local);
  for (std::size_t i = 0; i < object.arguments.size(); ++i)
    record_.arguments.push_back(RecordOf(object.arguments[i], footprint.places[i]));
  for (const Region& region : regions_) record_.memories.push_back(region.shape);
}

void Snapshot::Read(std::vector<std::string>& contents, Chain& chain) const {
  for (std::size_t i = 0; i < regions_.size(); ++i)
    ReadInto(contents[i], Duplicate(regions_[i], chain).get(), regions_[i].shape, chain);
}

bool Snapshot::Write(const std::string& folder) {
  bool is_written = mkdir(folder.c_str(), S_IRWXU) == 0;
  for (std::size_t i = 0; is_written && i < regions_.size(); ++i) {
    record_.memories[i].has_changed = after_[i] != before_[i];
    is_written = WriteNewFile(folder + '/' + FileBefore(i), before_[i]) &&
                 (!record_.memories[i].has_changed || WriteNewFile(folder + '/' + FileAfter(i), after_[i]));
  }
  if (is_written && WriteNewFile(folder + '/' + kLaunchFile, Encode(record_))) return true;
  std::error_code left_behind;
  std::filesystem::remove_all(folder, left_behind);
  return false;
}

}  // namespace clgauge::layer
