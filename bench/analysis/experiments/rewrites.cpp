#include "analysis/experiments/rewrites.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include "analysis/experiments/ablate.h"
#include "analysis/experiments/launches.h"
#include "description/through_contract.h"
#include "source/client.h"
#include "source/schedules.h"
#include "support/joined.h"

namespace clgauge::analysis {
namespace {

// The buffer that this one is a part of, or else itself.
std::string WholeOf(const Workload& workload, const std::string& name) {
  const WorkloadBuffer* buffer = FindBuffer(workload.problem.buffers, name);
  return buffer != nullptr ? buffer->whole() : name;
}

source::RewriteRequest WithHints(source::RewriteRequest request, const Workload& workload) {
  const std::string& kernel = request.kernel;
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

enum class Form { kText, kLoopNest };  // that a rewrite works on

// Makes the edits. If the text to edit is inside macros, it writes those out first.
source::Rewritten Edit(source::FrontEnd& front_end, const source::RewriteRequest& request, Form form,
                       Program& program) {
  source::Answer<source::Rewritten> answer = front_end.Rewrite(program, request);
  if (const auto* declined = std::get_if<source::Declined>(&answer);
      declined != nullptr && form == Form::kText) {
    const auto expansion =
        front_end.Rewrite(program, source::RequestOf(request.kernel, source::ExpandMacros()));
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

Changed Rewrite(source::FrontEnd& front_end, const source::RewriteRequest& request, Form form,
                const Workload& workload) {
  const std::string& kernel = request.kernel;
  Workload changed = workload;
  const source::Rewritten rewritten =
      Edit(front_end, WithHints(request, workload), form, OwnProgramOf(changed, kernel));
  for (Launch* launch : LaunchesOf(changed, kernel)) {
    const DescribedCall call(*launch, workload.AllBuffers());
    const std::optional<contract::Dispatch> dispatch = contract::Apply(rewritten.change.terms, call.get());
    if (!dispatch) throw Unsupported("its conditions do not hold for every launch");
    Redirect(rewritten.change.terms.rule, *dispatch, *launch);
  }
  return {rewritten.change, std::move(changed)};
}

// The experiments of one rewrite are alternatives.
Experiment ExperimentOf(const Subject& subject, const source::RewriteRequest& request, Form form,
                        const Stacking& stacking, const std::string& variant) {
  return {.name = variant.empty() ? request.name : request.name + '_' + variant,
          .kernel = subject.kernel,
          .choice = request.name,
          .stacking = stacking,
          .apply = std::bind_front(Rewrite, std::ref(subject.source), request, form)};
}

template <typename TextEdit>
Experiment Edited(const Subject& subject, const TextEdit& edit, const Stacking& stacking) {
  return ExperimentOf(subject, source::RequestOf(subject.kernel, edit), Form::kText, stacking, "");
}

template <typename Schedule>
Experiment Scheduled(const Subject& subject, const Schedule& schedule, const Stacking& stacking,
                     const std::string& variant = "") {
  return ExperimentOf(subject, source::RequestOf(subject.kernel, schedule), Form::kLoopNest, stacking,
                      variant);
}

constexpr const char* kChoiceOfMapping = "mapping";

// For one of the schedules that give the work-items other work, of which a kernel takes at most one.
template <typename Schedule>
Experiment Mapping(const Subject& subject, const Schedule& schedule, const std::string& variant = "") {
  Experiment experiment =
      Scheduled(subject, schedule, {.stage = Stage::kMapping, .goes_first = true}, variant);
  experiment.choice = kChoiceOfMapping;
  return experiment;
}

// Up to the last that has more than one work-item.
std::size_t DimensionsOf(const Subject& subject) {
  const Extent& global = LaunchesOf(subject.workload, subject.kernel).at(0)->global;
  std::size_t dimensions = global.size();
  while (dimensions > 1 && global[dimensions - 1] == 1) --dimensions;
  return dimensions;
}

Experiments VectorsOnCpu(const Subject& subject) {
  // A tile needs enough vectors to hide the latency of the arithmetic, and must still fit in the registers.
  const std::int64_t wide = subject.device.float_vector_width >= 16 ? 2 : 1;
  const std::vector<source::Vectors> shapes{
      {16, wide, 6, true}, {16, 1, 1}, {16, wide, 4}, {16, 4, 1}, {1, 1, 1},
      {16, wide, 4, true}, {8, 1, 1},  {16, 1, 8},    {16, 2, 1}, {16, 1, 1, false, 1},
      {16, 2, 2},          {8, 1, 8},  {1, 4, 1},     {4, 1, 1},  {1, 2, 4}};
  Experiments experiments;
  for (const source::Vectors& shape : shapes) {
    if (DimensionsOf(subject) == 1 && (shape.rows > 1 || shape.rank > 0)) continue;
    experiments.push_back(
        Mapping(subject, shape,
                fmt::format("{}x{}x{}{}{}", shape.lanes, shape.vectors, shape.rows,
                            shape.packs ? "_packed" : "", shape.rank > 0 ? "_across" : "")));
  }
  experiments.insert(experiments.begin() + 3, Mapping(subject, source::VectorSums{16}));
  return Joined({experiments, RunWholeGroups(subject)});
}

// The largest tiles first, but after them those that would leave a part of the device idle.
Experiments TilesOfLoop(const Subject& subject) {
  std::vector<source::TileLoop> shapes{
      {8, 8, 16, 8, 8, true},   {8, 16, 16, 8, 8, true}, {8, 8, 16, 16, 16, true}, {4, 4, 16, 16, 16, true},
      {8, 16, 16, 16, 8, true}, {8, 8, 16, 16, 8},       {4, 4, 16, 16, 16},       {4, 8, 16, 8, 8},
      {2, 2, 16, 16, 16},       {4, 1, 128, 1, 128},     {1, 1, 128, 1, 128},      {2, 1, 128, 1, 128},
      {1, 1, 64, 1, 256}};
  const std::size_t items = Volume(LaunchesOf(subject.workload, subject.kernel).at(0)->global);
  std::ranges::stable_partition(shapes, [&](const source::TileLoop& shape) {
    const auto tile = static_cast<std::size_t>(shape.columns * shape.rows * shape.width * shape.height);
    return 10 * items >= 9 * tile * Multiprocessors(subject.device);
  });
  Experiments experiments;
  for (const source::TileLoop& shape : shapes) {
    experiments.push_back(
        Mapping(subject, shape,
                fmt::format("{}x{}_in_{}x{}_by_{}{}", shape.columns, shape.rows, shape.width, shape.height,
                            shape.depth, shape.is_wide ? "_wide" : "")));
  }
  return experiments;
}

Experiments TilesWithHalo(const Subject& subject) {
  static const std::vector<source::Halo> shapes{{4, 4, 16, 8}, {4, 8, 32, 4},  {4, 2, 32, 8}, {1, 8, 64, 4},
                                                {1, 4, 32, 8}, {4, 1, 128, 1}, {8, 1, 128, 1}};
  Experiments experiments;
  for (const source::Halo& shape : shapes) {
    if (shape.rows == 1 && DimensionsOf(subject) > 1) continue;
    experiments.push_back(Mapping(
        subject, shape, fmt::format("{}x{}_in_{}x{}", shape.columns, shape.rows, shape.width, shape.height)));
  }
  return experiments;
}

}  // namespace

Experiments RestrictPointers(const Subject& subject) {
  return {Edited(subject, source::RestrictPointers(), {.stage = Stage::kRegisters, .opens_others = true})};
}
Experiments MultiplyPowers(const Subject& subject) {
  return {Edited(subject, source::MultiplyPowers(),
                 {.stage = Stage::kArithmetic, .opens_others = true, .goes_first = true})};
}
Experiments UseFloatLiterals(const Subject& subject) {
  Experiment experiment = Edited(subject, source::FloatLiterals(), {Stage::kArithmetic});
  experiment.effect = Effect::kGivesUpAccuracy;
  return {experiment};
}

Experiments KeepSumsInRegisters(const Subject& subject) {
  return {Scheduled(subject, source::Promote(), {.stage = Stage::kRegisters, .opens_others = true})};
}
Experiments MovePrivateArrays(const Subject& subject) {
  return {Scheduled(subject, source::MovePrivateArrays(), {Stage::kLocalMemory})};
}
Experiments GatherAtomics(const Subject& subject) {
  return {Scheduled(subject, source::GatherAtomics(), {.stage = Stage::kLocalMemory, .goes_first = true})};
}
Experiments CombineAtomics(const Subject& subject) {
  Experiments experiments;
  for (const std::int64_t turns : {16, 1, 128})
    experiments.push_back(Scheduled(subject, source::CombineAtomics{turns},
                                    {.stage = Stage::kLocalMemory, .goes_first = true},
                                    std::to_string(turns)));
  return experiments;
}
Experiments ReduceInGroups(const Subject& subject) {
  return {Scheduled(subject, source::ReduceInGroup(), {Stage::kAlgorithm})};
}
Experiments UnstrideLoop(const Subject& subject) {
  return {Scheduled(subject, source::Unstride(), {Stage::kAlgorithm})};
}
Experiments SearchByHalves(const Subject& subject) {
  return {Scheduled(subject, source::BinarySearch(),
                    {.stage = Stage::kAlgorithm, .opens_others = true, .goes_first = true})};
}
Experiments DivideByMultiplying(const Subject& subject) {
  return {Scheduled(subject, source::Reciprocals(), {Stage::kIndices})};
}
Experiments NarrowIndices(const Subject& subject) {
  return {Scheduled(subject, source::NarrowIndices(), {Stage::kIndices})};
}

Experiments SwapDimensions(const Subject& subject) {
  Experiments experiments;
  for (std::size_t other = DimensionsOf(subject) - 1; other > 0; --other) {
    experiments.push_back(
        Scheduled(subject, source::SwapDimensions{other}, {Stage::kIndices}, std::to_string(other)));
  }
  return experiments;
}

Experiments PadLocalArrays(const Subject& subject) {
  return {Scheduled(subject, source::PadLocalArrays{false}, {Stage::kIndices}, "rows"),
          Scheduled(subject, source::PadLocalArrays{true}, {Stage::kIndices}, "flat")};
}

Experiments FixArguments(const Subject& subject) {
  return {Scheduled(subject, source::Specialise{false}, {Stage::kConstants}, "costly"),
          Scheduled(subject, source::Specialise{true}, {Stage::kConstants}, "all")};
}

Experiments UnrollLoops(const Subject& subject) {
  Experiments experiments{Scheduled(subject, source::UnrollAll(), {Stage::kIndices})};
  for (const int times : {16, 8, 32})
    experiments.push_back(
        Scheduled(subject, source::Unroll{times}, {Stage::kIndices}, std::to_string(times)));
  return experiments;
}

Experiments ShareSums(const Subject& subject) {
  // Neighbours share a sum that runs along memory, and take a sum each where it runs across.
  static const std::vector<source::ShareSums> sharings{{128, 1, true}, {32, 32, false}, {32, 4, true},
                                                       {8, 32, false}, {64, 8, false},  {256, 1, true},
                                                       {32, 1, true}};
  Experiments experiments;
  for (const source::ShareSums& sharing : sharings) {
    if (sharing.sharers * sharing.sums > subject.device.max_group_size) continue;
    experiments.push_back(Mapping(subject, sharing, fmt::format("{}x{}", sharing.sharers, sharing.sums)));
  }
  return experiments;
}

Experiments CoarsenWorkItems(const Subject& subject) {
  if (subject.device.is_cpu()) return VectorsOnCpu(subject);
  static const std::vector<Extent> tiles{{4, 1}, {4, 4}, {1, 4}, {2, 1}, {2, 8},
                                         {8, 1}, {4, 8}, {2, 2}, {1, 8}, {16, 1}};
  Experiments experiments;
  for (const Extent& tile : tiles) {
    if (tile[1] == 1 || DimensionsOf(subject) > 1) {
      experiments.push_back(Mapping(subject, source::Coarsen{tile}, fmt::format("{}", fmt::join(tile, "x"))));
    }
  }
  return experiments;
}

Experiments WorkInTiles(const Subject& subject) {
  if (subject.device.is_cpu()) return {};
  Experiments experiments = TilesOfLoop(subject);
  std::ranges::move(TilesWithHalo(subject), std::back_inserter(experiments));
  for (const source::Widen& shape :
       std::vector<source::Widen>{{16, 1}, {4, 1}, {4, 2}, {8, 1}, {2, 1}, {4, 4}}) {
    if (shape.rows == 1 || DimensionsOf(subject) > 1)
      experiments.push_back(Mapping(subject, shape, fmt::format("{}x{}", shape.lanes, shape.rows)));
  }
  return Joined({experiments, MergeGroups(subject)});
}

Experiments RunWholeGroups(const Subject& subject) {
  if (!subject.device.is_cpu()) return {};
  Experiments experiments;
  const std::int64_t rows = subject.device.float_vector_width >= 16 ? 16 : 4;  // half of the registers
  for (const source::WholeGroup& shape :
       std::vector<source::WholeGroup>{{16, 1}, {16, rows}, {1, 1}, {16, rows / 2}, {8, 1}, {8, 4}}) {
    experiments.push_back(Scheduled(subject, shape, {.stage = Stage::kWholeGroup, .goes_first = true},
                                    fmt::format("{}x{}", shape.lanes, shape.rows)));
  }
  return experiments;
}

Experiments MergeGroups(const Subject& subject) {
  if (subject.device.is_cpu()) return {};
  Experiments experiments;
  const auto merge = [&](std::initializer_list<source::MergeGroups> shapes) {
    for (const source::MergeGroups& shape : shapes) {
      if (shape.rows == 1 || DimensionsOf(subject) > 1)
        experiments.push_back(Mapping(subject, shape, fmt::format("{}x{}", shape.columns, shape.rows)));
    }
  };
  const auto shrink = [&](std::int64_t times) {
    experiments.push_back(Mapping(subject, source::ShrinkGroups{times}, std::to_string(times)));
  };
  merge({{4, 4}, {8, 1}});
  shrink(4);
  merge({{8, 8}, {2, 2}, {1, 4}, {16, 1}});
  shrink(8);
  merge({{4, 1}, {2, 1}, {1, 8}});
  shrink(2);
  shrink(16);
  return experiments;
}

Experiments ChooseLocalSizes(const Subject& subject) {
  using Sizes = std::vector<Extent>;
  static const Sizes rows_on_cpu{{256}, {16}, {1024}, {1}, {}};
  static const Sizes rows_on_gpu{{256}, {32}, {128}, {1024}, {64}, {512}};
  static const Sizes blocks_on_cpu{{256, 1}, {16, 4}, {1, 16}, {64, 8}, {}};
  static const Sizes blocks_on_gpu{{32, 8}, {128, 1}, {32, 2}, {16, 16}, {64, 4},
                                   {32, 4}, {32, 16}, {8, 16}, {16, 4},  {256, 1}};
  const bool is_row = DimensionsOf(subject) == 1;
  const Sizes& on_cpu = is_row ? rows_on_cpu : blocks_on_cpu;
  const Sizes& on_gpu = is_row ? rows_on_gpu : blocks_on_gpu;
  Experiments experiments;
  for (const Extent& local : subject.device.is_cpu() ? on_cpu : on_gpu) {
    if (!local.empty() && Volume(local) > subject.device.max_group_size) continue;
    // A CPU's other mappings choose their groups themselves.
    Experiment& experiment = experiments.emplace_back(Scheduled(
        subject, source::Regroup{local}, {subject.device.is_cpu() ? Stage::kMapping : Stage::kGroups}));
    if (subject.device.is_cpu()) experiment.choice = kChoiceOfMapping;
    experiment.name = local.empty() ? "groups_automatic" : fmt::format("groups_{}", fmt::join(local, "x"));
  }
  return experiments;
}

Experiment Stacked(const Experiment& first, const Experiment& second) {
  const auto apply = [first, second](const Workload& workload) {
    const Changed before = first.apply(workload);
    Changed change = second.apply(before.workload);
    change.summary = fmt::format("{}, and {}", before.summary, change.summary);
    change.terms = contract::Compose(before.terms, change.terms);
    change.line = before.line;
    return change;
  };
  return {.name = first.name + '+' + second.name,
          .kernel = first.kernel,
          .choice = first.choice + '+' + second.choice,
          .apply = apply};
}

}  // namespace clgauge::analysis
