#include "analysis/rewrites.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include "analysis/ablate.h"
#include "analysis/launches.h"
#include "analysis/signs.h"
#include "description/through_contract.h"
#include "source/client.h"

namespace clgauge::analysis {
namespace {

using Parameters = std::map<std::string, std::string>;

// The buffer that this one is a part of, or else itself.
std::string WholeOf(const Workload& workload, const std::string& name) {
  const WorkloadBuffer* buffer = FindBuffer(workload.problem.buffers, name);
  return buffer != nullptr ? buffer->whole() : name;
}

source::RewriteRequest RequestFor(const Workload& workload, const std::string& kernel) {
  source::RewriteRequest request{.kernel = kernel};
  for (const WorkloadBuffer& buffer : workload.problem.buffers) {
    if (!buffer.view) request.buffer_bytes[buffer.name] = buffer.count * buffer.type.bytes;
  }
  for (const WorkloadBuffer& buffer : workload.problem.buffers) {
    if (buffer.view) request.buffer_bytes.erase(WholeOf(workload, buffer.name));
  }
  for (const Launch* launch : LaunchesOf(workload, kernel)) {
    request.launches.push_back(*launch);
    if (launch->program != request.launches.front().program)
      throw Unsupported("two programs have a kernel {}", kernel);
    for (Argument& argument : request.launches.back().arguments) {
      if (auto* name = std::get_if<std::string>(&argument)) *name = WholeOf(workload, *name);
    }
  }
  if (request.launches.empty()) throw Unsupported("{} is not launched", kernel);
  return request;
}

// New lines end as those of their file do.
Program WithEdits(const Program& program, std::vector<source::Edit> edits) {
  for (source::Edit& edit : edits) {
    if (program.texts.at(edit.file).find("\r\n") == std::string::npos) continue;
    boost::replace_all(edit.text, "\r\n", "\n");
    boost::replace_all(edit.text, "\n", "\r\n");
  }
  return source::Edited(program, edits);
}

// Makes the edits. If the code is inside macros, it writes those out first.
source::Rewritten Edit(source::FrontEnd& front_end, const source::RewriteRequest& request, Program& program) {
  source::Answer<source::Rewritten> answer = front_end.Rewrite(program, request);
  if (const auto* declined = std::get_if<source::Declined>(&answer)) {
    const auto expansion = front_end.Rewrite(program, {.name = "expand_macros", .kernel = request.kernel});
    if (std::holds_alternative<source::Declined>(expansion)) throw Unsupported("{}", declined->reason);
    program = WithEdits(program, std::get<source::Rewritten>(expansion).edits);
    answer = front_end.Rewrite(program, request);
  }
  source::Rewritten rewritten = OrUnsupported(std::move(answer));
  program = WithEdits(program, rewritten.edits);
  return rewritten;
}

// A helper that is edited for one kernel must stay as it is for the others.
Program& OwnProgramOf(Workload& workload, const std::string& kernel) {
  const std::string shared = LaunchesOf(workload, kernel).at(0)->program;
  const auto shares = [&](const Launch* other) {
    return other->kernel != kernel && other->program == shared;
  };
  if (std::ranges::any_of(LaunchesOf(workload), shares)) {
    const std::string own = "edited for " + kernel;
    Procedure& procedure = workload.procedure;
    procedure.other_programs[own] = ProgramOf(workload, kernel);
    procedure.parameter_names[{own, kernel}] = procedure.parameter_names[{shared, kernel}];
    for (Launch* launch : LaunchesOf(workload, kernel)) launch->program = own;
  }
  return ProgramOf(workload, kernel);
}

Change Rewrite(source::FrontEnd& front_end, const Workload& workload, const std::string& kernel,
               const std::string& rewrite, const Parameters& parameters) {
  source::RewriteRequest request = RequestFor(workload, kernel);
  request.name = rewrite;
  request.parameters = parameters;
  Change change{.workload = workload};
  const source::Rewritten rewritten = Edit(front_end, request, OwnProgramOf(change.workload, kernel));
  for (Launch* launch : LaunchesOf(change.workload, kernel)) {
    const DescribedCall call(*launch, workload.AllBuffers());
    const std::optional<contract::Dispatch> dispatch = contract::Apply(rewritten.terms, call.get());
    if (!dispatch) throw Unsupported("its conditions do not hold for every launch");
    Redirect(rewritten.terms.rule, *dispatch, *launch);
  }
  change.summary = rewritten.summary;
  change.place = rewritten.line;
  change.terms = rewritten.terms;
  return change;
}

// The experiments of one rewrite are alternatives.
Experiment ExperimentOf(const Subject& subject, const std::string& rewrite, const std::string& variant = "",
                        const Parameters& parameters = {}) {
  return {.name = variant.empty() ? rewrite : rewrite + '_' + variant,
          .kernel = subject.kernel,
          .choice = rewrite,
          .apply = [&front_end = subject.source, kernel = subject.kernel, rewrite,
                    parameters](const Workload& workload) {
            return Rewrite(front_end, workload, kernel, rewrite, parameters);
          }};
}

std::size_t DimensionsOf(const Subject& subject) {
  return LaunchesOf(subject.workload, subject.kernel).at(0)->global.size();
}

Experiment Coarsening(const Subject& subject, std::size_t x, std::size_t y) {
  Experiment experiment = ExperimentOf(
      subject, "coarsen", fmt::format("{}x{}", x, y),
      {{"x", std::to_string(x)}, {"y", std::to_string(y)}, {"spaced", subject.device.is_cpu() ? "0" : "1"}});
  const Experiment padding = ExperimentOf(subject, "local_size", "", {{"local", fmt::format("{},{}", x, y)}});
  experiment.apply = [=, coarsen = experiment.apply](const Workload& workload) {
    const auto divides = [&](const Launch* launch) {
      return launch->global[0] % x == 0 && (launch->global.size() == 1 || launch->global[1] % y == 0);
    };
    if (std::ranges::all_of(LaunchesOf(workload, padding.kernel), divides)) return coarsen(workload);
    throw Unsupported("the sizes are no multiples of it");
  };
  return experiment;
}

}  // namespace

Experiments KeepSumsInRegisters(const Subject& subject) {
  return {ExperimentOf(subject, "sums_in_registers")};
}
Experiments RestrictPointers(const Subject& subject) { return {ExperimentOf(subject, "restrict_pointers")}; }
Experiments MultiplyPowers(const Subject& subject) { return {ExperimentOf(subject, "multiply_powers")}; }
Experiments UseFloatLiterals(const Subject& subject) {
  Experiment experiment = ExperimentOf(subject, "float_literals");
  experiment.effect = Effect::kGivesUpAccuracy;
  return {experiment};
}
Experiments MovePrivateArrays(const Subject& subject) {
  return {ExperimentOf(subject, "move_private_arrays")};
}
Experiments GatherAtomics(const Subject& subject) { return {ExperimentOf(subject, "gather_atomics")}; }

Experiments SwapDimensions(const Subject& subject) {
  Experiments experiments;
  for (std::size_t other = DimensionsOf(subject) - 1; other > 0; --other) {
    const std::string dimension = std::to_string(other);
    experiments.push_back(ExperimentOf(subject, "swap_dimensions", dimension, {{"dimension", dimension}}));
  }
  return experiments;
}

Experiments PadLocalArrays(const Subject& subject) {
  return {ExperimentOf(subject, "pad_local_arrays", "rows", {{"flat", "0"}}),
          ExperimentOf(subject, "pad_local_arrays", "flat", {{"flat", "1"}})};
}

Experiments FixArguments(const Subject& subject) {
  return {ExperimentOf(subject, "constant_arguments", "costly", {{"all", "0"}}),
          ExperimentOf(subject, "constant_arguments", "all", {{"all", "1"}})};
}

Experiments UnrollLoops(const Subject& subject) {
  Experiments experiments;
  for (const char* times : {"16", "8", "32"}) {
    experiments.push_back(ExperimentOf(subject, "unroll_loops", times, {{"times", times}}));
  }
  return experiments;
}

Experiments ShareSums(const Subject& subject) {
  struct Sharing {
    std::size_t sharers;
    std::size_t sums;
    bool are_neighbours;
  };
  // Neighbours share a sum that runs along memory, and take a sum each where it runs across.
  constexpr std::array<Sharing, 7> kSharings{{{128, 1, true},
                                              {32, 32, false},
                                              {32, 4, true},
                                              {8, 32, false},
                                              {64, 8, false},
                                              {256, 1, true},
                                              {32, 1, true}}};
  Experiments experiments;
  for (const auto& [sharers, sums, are_neighbours] : kSharings) {
    if (sharers * sums > subject.device.max_group_size) continue;
    experiments.push_back(ExperimentOf(subject, "share_sums", fmt::format("{}x{}", sharers, sums),
                                       {{"sharers", std::to_string(sharers)},
                                        {"sums", std::to_string(sums)},
                                        {"neighbours", are_neighbours ? "1" : "0"}}));
    experiments.back().choice = "coarsen";  // one splits work-items, and the other merges them
  }
  return experiments;
}

Experiments CoarsenWorkItems(const Subject& subject) {
  // A CPU needs several vectors of sums to hide the latency of its arithmetic. Their lanes are neighbours in
  // memory, which may lie along either dimension.
  static const std::vector<Extent> on_cpu{{64, 1}, {1, 64}, {8, 1},  {64, 4}, {32, 4}, {256, 1},
                                          {32, 1}, {1, 32}, {16, 1}, {4, 1},  {4, 4}};
  static const std::vector<Extent> on_gpu{{4, 1}, {4, 4}, {1, 4}, {2, 1}, {2, 8},
                                          {8, 1}, {4, 8}, {2, 2}, {1, 8}, {16, 1}};
  std::vector<Extent> shapes = subject.device.is_cpu() ? on_cpu : on_gpu;
  if (subject.device.is_cpu() && AdjacentAccesses(subject, 1) > AdjacentAccesses(subject, 0))
    std::ranges::stable_partition(shapes, [](const Extent& counts) { return counts[0] == 1; });
  Experiments experiments;
  for (const Extent& counts : shapes) {
    if (counts[1] == 1 || DimensionsOf(subject) > 1)
      experiments.push_back(Coarsening(subject, counts[0], counts[1]));
  }
  return experiments;
}

Experiments ChooseLocalSizes(const Subject& subject) {
  using Sizes = std::vector<Extent>;
  static const Sizes rows_on_cpu{{256}, {16}, {1024}, {64}, {1}, {}};
  static const Sizes rows_on_gpu{{256}, {32}, {128}, {1024}, {64}, {512}};
  static const Sizes blocks_on_cpu{{256, 1}, {16, 4}, {1, 16}, {64, 8}, {8, 1}, {}};
  static const Sizes blocks_on_gpu{{32, 8}, {128, 1}, {32, 2}, {16, 16}, {64, 4},
                                   {32, 4}, {32, 16}, {8, 16}, {16, 4},  {256, 1}};
  const Extent& global = LaunchesOf(subject.workload, subject.kernel).at(0)->global;
  const bool is_row = Volume(global) == global[0];
  const Sizes& on_cpu = is_row ? rows_on_cpu : blocks_on_cpu;
  const Sizes& on_gpu = is_row ? rows_on_gpu : blocks_on_gpu;
  Experiments experiments;
  for (const Extent& local : subject.device.is_cpu() ? on_cpu : on_gpu) {
    if (!local.empty() && Volume(local) > subject.device.max_group_size) continue;
    experiments.push_back(
        ExperimentOf(subject, "local_size", "", {{"local", fmt::format("{}", fmt::join(local, ","))}}));
    experiments.back().name =
        local.empty() ? "groups_automatic" : fmt::format("groups_{}", fmt::join(local, "x"));
  }
  return experiments;
}

}  // namespace clgauge::analysis
