#include "description/resolve.h"

#include <algorithm>
#include <set>

#include "contract/text/file.h"
#include "description/resolve/buffers.h"
#include "description/resolve/problem.h"
#include "description/resolve/procedure.h"
#include "description/through_contract.h"
#include "opencl/session.h"
#include "support/text.h"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

Point WithFirstKnobs(const Description& description, Point at) {
  for (const Sweep& knob : description.Knobs()) {
    if (at.Has(knob.axis)) at = at.With(knob.axis, knob.values.front());
  }
  return at;
}

bool HasSameShape(const WorkloadBuffer& one, const WorkloadBuffer& other) {
  const auto shape = [](const WorkloadBuffer& buffer) {
    return std::pair(buffer.image.value_or(ImageShape()).width,
                     buffer.view.value_or(BufferView()).byte_offset);
  };
  return shape(one) == shape(other) && (one.count == other.count || one.bytes() == other.bytes());
}

// Adds the buffers that only this variant takes, and those to which its knobs give another size. Returns
// which buffer each name stands for.
BufferNames AddOwnBuffers(const Description& description, const VariantEntry& variant, bool has_other_knobs,
                          Evaluator& evaluator, Programs& programs, Workload& workload) {
  BufferUses uses;
  AddUses(variant.runs, description, evaluator, programs, uses);
  BufferNames names = OwnNames(description);
  std::vector<WorkloadBuffer> resolved;
  for (const BufferEntry& entry : description.buffers) {
    if (!uses.contains(entry.name)) continue;
    const WorkloadBuffer* shared = FindBuffer(workload.problem.buffers, entry.name);
    BufferUse use = uses.at(entry.name);
    if (shared != nullptr && (!has_other_knobs || use.type.empty())) {
      resolved.push_back(*shared);
      continue;
    }
    use.may_be_written |= shared != nullptr && !shared->is_filled();
    WorkloadBuffer buffer =
        resolved.emplace_back(ResolveBuffer(entry, use, description, resolved, evaluator, programs));
    const bool has_own_parent = buffer.view && names.at(buffer.view->parent) != buffer.view->parent;
    if (shared != nullptr && HasSameShape(buffer, *shared) && !has_own_parent) continue;
    if (shared != nullptr) buffer.name = names[entry.name] = entry.name + "'";
    if (buffer.view) buffer.view->parent = names.at(buffer.view->parent);
    workload.own_buffers.push_back(std::move(buffer));
  }
  return names;
}

// Where the first variant cannot run, another still can, but has nothing to be held against.
WorkloadProblem ProblemFor(const Description& description, const Point& at, const VariantEntry& variant,
                           DeviceContext& context) {
  const VariantEntry& first = description.variants.front();
  const Point start = WithFirstKnobs(description, at);
  const bool can_stand_alone = !variant.host && (&variant != &first || start != at);
  try {
    return ResolveProblem(description, start, first, context);
  } catch (const opencl::BuildFailure&) {
    if (!can_stand_alone) throw;
  } catch (const Unsupported&) {
    if (!can_stand_alone) throw;
  }
  return ResolveProblem(description, at, variant, context);
}

void AddFilesOf(const Program& program, std::set<fs::path>& files) {
  for (const auto& [name, path] : program.paths) files.insert(path);
}

void AddFilesOf(const Procedure& procedure, std::set<fs::path>& files) {
  AddFilesOf(procedure.program, files);
  for (const auto& [name, program] : procedure.other_programs) AddFilesOf(program, files);
  files.insert(procedure.host_library.sources.begin(), procedure.host_library.sources.end());
}

// `read` holds the programs that have been read, which most points share.
void AddFilesAt(const Description& description, const Point& at, std::set<std::string>& read,
                std::set<fs::path>& files) {
  Evaluator evaluator(NamesAt(description, at));
  const auto add = [&](const std::optional<Setting>& file) {
    if (file) files.insert(evaluator.DataPath(description, *file).path);
  };
  const auto add_program = [&](const ProgramEntry& entry) {
    std::string key = evaluator.Substitute(entry.options);
    for (const Setting& source : entry.sources) key += '\n' + evaluator.Substitute(source);
    if (read.insert(key).second) AddFilesOf(ProgramOf(entry, description, evaluator, nullptr), files);
  };
  for (const BufferEntry& buffer : description.buffers) add(buffer.file);
  for (const CheckEntry& check : description.checks) add(check.file);
  for (const auto& [name, program] : description.programs) add_program(program);
  for (const VariantEntry& variant : description.variants) {
    add_program(variant.program);
    if (variant.host) add(variant.host->source);
  }
}

}  // namespace

Workload Resolve(const Description& description, const Point& given, const std::string& variant_name,
                 DeviceContext& context) {
  const auto variant = std::ranges::find(description.variants, variant_name, &VariantEntry::name);
  if (variant == description.variants.end()) {
    throw UsageError("{} has no variant '{}'; it has {}", description.name, variant_name,
                     Join(description.VariantNames(), ", "));
  }
  const bool is_tuned = description.tuned && variant == description.variants.begin();
  const Point at = is_tuned ? description.WithTunedKnobs(given) : given;
  if (const auto broken = description.BrokenRequirement(at)) throw Unsupported("[tune] requires {}", *broken);

  Workload workload{.problem = ProblemFor(description, at, *variant, context)};
  Evaluator evaluator(NamesAt(description, at));
  Programs programs(description, variant->program, evaluator, context);
  BufferNames names = AddOwnBuffers(description, *variant, WithFirstKnobs(description, at) != at, evaluator,
                                    programs, workload);
  workload.procedure =
      ResolveProcedure(variant->runs, variant->host,
                       {description, evaluator, programs, workload.AllBuffers(), std::move(names)});
  const auto is_timed = [](const WorkloadStep& step) {
    return std::visit([](const auto& any) { return any.timed; }, step);
  };
  if (std::ranges::none_of(workload.procedure.steps, is_timed)) {
    throw DescriptionError(variant->runs.front().place, "no launch is timed, so there is nothing to measure");
  }
  if (is_tuned) {
    if (workload.problem.checks.empty() && !workload.problem.original)
      workload.problem.original = workload.procedure;
    ApplyContracts(contract::ReadContracts(description.tuned->contracts), context.device(), workload);
  }
  return workload;
}

std::vector<fs::path> InputFiles(const Description& description) {
  std::set<fs::path> files{description.file};
  if (description.tuned) files.insert(description.tuned->contracts / contract::kContractsFile);
  std::set<std::string> read;
  for (const Point& at : description.AllPoints()) AddFilesAt(description, at, read, files);
  return {files.begin(), files.end()};
}

std::vector<fs::path> InputFiles(const Workload& workload) {
  std::set<fs::path> files;
  AddFilesOf(workload.procedure, files);
  if (workload.problem.original) AddFilesOf(*workload.problem.original, files);
  for (const WorkloadBuffer& buffer : workload.AllBuffers()) {
    if (const auto* file = std::get_if<FileContents>(&buffer.contents)) files.insert(file->path);
  }
  for (const WorkloadCheck& check : workload.problem.checks) {
    if (const auto* file = std::get_if<FileContents>(&check.wanted)) files.insert(file->path);
    if (const auto* reference = std::get_if<Procedure>(&check.wanted)) AddFilesOf(*reference, files);
  }
  return {files.begin(), files.end()};
}

}  // namespace clgauge
