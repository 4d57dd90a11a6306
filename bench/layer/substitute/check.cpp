#include "layer/substitute/check.h"

#include <bit>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "layer/files.h"
#include "layer/hash.h"
#include "layer/objects/callbacks.h"
#include "layer/objects/footprint.h"
#include "layer/settings.h"
#include "layer/substitute/twin.h"
#include "support/channel.h"

namespace clgauge::layer {
namespace {

// The sample has the first launch, the second, the fourth and so on, and the first of each of a few kinds.
class Sample {
 public:
  bool Takes(std::uint64_t number, const Launch& launch, const KernelObject& object, std::size_t tier) {
    constexpr std::size_t kMostRanges = 8;
    constexpr std::size_t kMostSettings = 6;
    std::uint64_t range = tier;
    for (const auto* sizes : {&launch.range.global, &launch.range.local, &launch.range.offset}) {
      for (const std::size_t size : *sizes) range = Mix(size, range);
    }
    std::uint64_t settings = 0;
    for (const Argument& argument : object.arguments)
      settings = argument.memory == nullptr ? HashOf(argument.value, settings) : settings;
    const bool has_new_tier = tiers_.insert(tier).second;
    const bool has_new_range = ranges_.size() < kMostRanges && ranges_.insert(range).second;
    const bool has_new_settings = settings_.size() < kMostSettings && settings_.insert(settings).second;
    return has_new_tier ||
           (bytes < kMostBytes && (has_new_range || has_new_settings || std::has_single_bit(number)));
  }

  std::size_t bytes = 0;  // that its launches cover

 private:
  static constexpr std::size_t kMostBytes = 500'000'000;

  std::set<std::size_t> tiers_;
  std::set<std::uint64_t> ranges_;
  std::set<std::uint64_t> settings_;
};

struct Checker {
  std::mutex mutex;
  std::map<std::size_t, Sample> samples;  // by the plan's entry
};

// The copy itself, or a part of it.
OwnedMemory ViewOf(cl_mem copy, const Region& region, const Footprint::Place& place) {
  if (place.bytes == region.shape.bytes) {
    driver.clRetainMemObject(copy);
    return OwnedMemory(copy);
  }
  const cl_buffer_region part{place.offset, place.bytes};
  return OwnedMemory(driver.clCreateSubBuffer(copy, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, nullptr));
}

// Runs a kernel that has the program's arguments on fresh copies, and reads those into one member of each
// result.
void RunOnCopies(cl_kernel kernel, const contract::NdRange& range, const Footprint& footprint,
                 CheckRecord& record, std::string CheckRecord::Result::*member, Chain& chain) {
  std::vector<OwnedMemory> copies;
  copies.reserve(footprint.regions.size());
  for (const Region& region : footprint.regions) copies.push_back(Duplicate(region, chain));
  std::vector<OwnedMemory> views(footprint.places.size());
  for (cl_uint i = 0; chain.is_sound() && i < views.size(); ++i) {
    const std::optional<Footprint::Place>& place = footprint.places[i];
    if (!place) continue;
    views[i] = ViewOf(copies[place->region].get(), footprint.regions[place->region], *place);
    cl_mem view = views[i].get();
    chain.Require(view != nullptr && driver.clSetKernelArg(kernel, i, sizeof(cl_mem), &view) == CL_SUCCESS);
  }
  chain.Add([&](cl_uint count, const cl_event* waits, cl_event* event) {
    return Launch{chain.queue(), kernel, range, ListOf(waits, count), event}.PassTo(driver);
  });
  for (CheckRecord::Result& result : record.results)
    ReadInto(result.*member, views[result.argument].get(), result.shape, chain);
}

CheckRecord EmptyRecord(const contract::Contract& contract, const Footprint& footprint) {
  CheckRecord record;
  for (std::size_t i = 0; i < footprint.places.size(); ++i) {
    const std::optional<Footprint::Place>& place = footprint.places[i];
    if (!place || !contract.parameters[i].is_written) continue;
    record.results.push_back({.argument = i, .shape = footprint.regions[place->region].shape});
    record.results.back().shape.bytes = place->bytes;
  }
  return record;
}

// Returns whether clgauge will know all that it must.
bool LeaveDifferences(CheckRecord& record) try {
  for (CheckRecord::Result& result : record.results) {
    if (result.repeated == result.original) result.repeated = {};
    if (result.tuned == result.original) result.tuned = {};
  }
  std::erase_if(record.results,
                [](const CheckRecord::Result& one) { return one.repeated.empty() && one.tuned.empty(); });
  return record.results.empty() ||
         WriteNewFile(Asked().use_folder + '/' + kCheckPrefix + "XXXXXX", Encode(record));
} catch (const std::exception&) {
  return false;  // there is no memory for it
}

}  // namespace

cl_int CheckAndPass(const Launch& launch, const KernelObject& object, const StandIn& stand_in) {
  const Substituter& substituter = PerProcess<Substituter>::Get();
  Usage& usage = substituter.usage[stand_in.entry];
  const std::uint64_t number = Increment(usage.tuned);
  const auto& [tier, dispatch] = stand_in.choice;
  if (!Locked<Checker>()->samples[stand_in.entry].Takes(number, launch, object, tier))
    return launch.PassTo(below_substitution);

  const contract::Contract& contract = substituter.plan.entries[stand_in.entry].contract;
  const Footprint footprint(object);
  Locked<Checker>()->samples[stand_in.entry].bytes += footprint.bytes();
  const auto record = std::make_shared<CheckRecord>(EmptyRecord(contract, footprint));
  record->entry = stand_in.entry;
  record->tier = tier;
  record->launch = number;

  Replica original(Info<cl_program>(driver.clGetKernelInfo, launch.kernel, CL_KERNEL_PROGRAM),
                   object.kernel->name);
  Replica tuned(stand_in.program, contract.tiers[tier].kernel);
  Chain chain(launch.queue, launch.waits);
  chain.Require(footprint.obstacle == Obstacle::kNone && original.CopyArguments(object) &&
                tuned.CopyArguments(object) &&
                tuned.SetArguments(contract.tiers[tier].terms.rule, dispatch.values));
  if (chain.is_sound()) {
    RunOnCopies(original.handle(), launch.range, footprint, *record, &CheckRecord::Result::original, chain);
    RunOnCopies(original.handle(), launch.range, footprint, *record, &CheckRecord::Result::repeated, chain);
    RunOnCopies(tuned.handle(), dispatch.range, footprint, *record, &CheckRecord::Result::tuned, chain);
  }
  Launch chained = launch;
  chained.waits = chain.waits();
  const cl_int status = chained.PassTo(below_substitution);
  chain.Then(MayWait(), [record, &usage](bool has_worked) {
    Increment(has_worked && LeaveDifferences(*record) ? usage.checked : usage.unchecked);
  });
  return status;
}

}  // namespace clgauge::layer
