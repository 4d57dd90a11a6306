#include "analysis/tune/verifier.h"

#include <algorithm>
#include <utility>
#include <variant>

#include <fmt/ranges.h>

#include "analysis/experiments/launches.h"
#include "analysis/tune/contracts.h"
#include "counts/counts.h"
#include "description/through_contract.h"
#include "description/wording.h"

namespace clgauge::analysis {
namespace {

constexpr std::size_t kFewestTrials = 3;  // of a tier, whatever the time

// Before a program, this has its work-items run in the opposite order. Only a race can tell. PoCL 6
// knows the offset only of a constant dimension.
constexpr const char* kMirror = R"(
size_t clgauge_local_id(uint d) { return get_local_size(d) - 1 - get_local_id(d); }
size_t clgauge_group_id(uint d) { return get_num_groups(d) - 1 - get_group_id(d); }
size_t clgauge_offset(uint d) { return d == 0 ? get_global_offset(0) : d == 1 ? get_global_offset(1) : get_global_offset(2); }
size_t clgauge_global_id(uint d) { return 2 * clgauge_offset(d) + get_global_size(d) - 1 - get_global_id(d); }
#undef get_local_id
#undef get_group_id
#undef get_global_id
#define get_local_id clgauge_local_id
#define get_group_id clgauge_group_id
#define get_global_id clgauge_global_id
)";

std::optional<RowError> ErrorOf(const ValueOrError<BufferContents>& outcome) {
  const auto* error = std::get_if<RowError>(&outcome);
  return error != nullptr ? std::optional(*error) : std::nullopt;
}

Workload WithLastLaunchFrom(Workload workload, Program program) {
  const std::string name = "last launch";
  workload.procedure.other_programs[name] = std::move(program);
  LaunchesOf(workload).back()->program = name;
  return workload;
}

bool HasRandomFills(const WorkloadBuffer& buffer) {
  const auto* fills = std::get_if<std::vector<FieldFill>>(&buffer.contents);
  return fills != nullptr && std::ranges::any_of(*fills, [](const FieldFill& fill) {
           return HasWord(fill.expression.text, "rand");
         });
}

std::string LaunchText(const Launch& launch) {
  std::string text = fmt::format("global size {}", fmt::join(launch.global, " × "));
  if (!launch.local.empty()) text += fmt::format(", local size {}", fmt::join(launch.local, " × "));
  if (!launch.offset.empty()) text += fmt::format(", offset {}", fmt::join(launch.offset, " × "));
  return text;
}

}  // namespace

std::optional<RowError> Verifier::CompareBits(const Workload& original, const Workload& tuned) {
  std::vector<std::string> written;
  for (const WorkloadBuffer& buffer : original.problem.buffers) {
    const bool is_shared =
        FindBuffer(tuned.own_buffers, buffer.name + "'") == nullptr;  // a knob may resize one
    if (is_shared && original.procedure.written.contains(buffer.name)) written.push_back(buffer.name);
  }
  std::vector<BufferContents> results;
  for (Workload workload : {original, tuned}) {
    workload.keeps_result = false;
    ValueOrError<BufferContents> outcome = worker_->Execute(workload, written);
    if (std::optional<RowError> error = ErrorOf(outcome)) return error;
    results.push_back(std::get<BufferContents>(std::move(outcome)));
  }
  for (const std::string& name : written) {
    if (results[0][name] != results[1][name])
      return RowError{RowError::Kind::kWrongResult,
                      fmt::format("{} differs from the original's in some bit", name)};
  }
  return std::nullopt;
}

std::optional<RowError> Verifier::TryOtherSeed(const Workload& original, const Workload& tuned,
                                               Evidence& evidence) {
  if (std::ranges::none_of(original.problem.buffers, HasRandomFills)) return std::nullopt;
  Workload reseeded = tuned;
  WorkloadProblem& problem = reseeded.problem;
  ++problem.seed;
  for (WorkloadCheck& check : problem.checks) {
    check.wanted = original.procedure;
    if (check.reduction == Reduction::kNone) continue;
    check.count = FindBuffer(problem.buffers, check.buffer.text)->count * check.field.lanes;
  }
  evidence.other_seed = true;
  return ErrorOf(worker_->Execute(reseeded, {}));
}

std::optional<RowError> Verifier::TryOtherLaunches(const Workload& original, const Settings& settings,
                                                   contract::Contract& contract, Evidence& evidence) {
  for (std::size_t tier = contract.tiers.size(); tier-- > 0;) {
    contract::Contract alone = contract;
    alone.tiers = {contract.tiers[tier]};
    Evidence own;
    if (std::optional<RowError> error = TryTier(original, settings, alone, own)) return error;
    evidence.launches += own.launches;
    evidence.varied.insert(own.varied.begin(), own.varied.end());
    if (own.varied.contains(Varied::kSizes)) continue;
    if (!FixesValue(contract.tiers[tier].terms) &&
        std::ranges::count(evidence.confined, contract.kernel) == 0)
      evidence.confined.push_back(contract.kernel);
    ConfineToLaunches(original, tier, contract);
  }
  return std::nullopt;
}

std::optional<RowError> Verifier::TryTier(const Workload& original, const Settings& settings,
                                          const contract::Contract& alone, Evidence& evidence) {
  for (auto& [workload, varied] : VariationsOf(original, settings.resized, alone)) {
    if (evidence.launches >= kFewestTrials && !settings.has_time()) break;
    Workload tuned = workload;
    if (ApplyContracts({alone}, worker_->device(), tuned) == 0) continue;
    if (settings.imprecise != nullptr) {
      if (varied.contains(Varied::kData)) continue;  // relaxed arithmetic promises nothing for 0 / 0
      workload = WithLastLaunchFrom(workload, ProgramOf(*settings.imprecise, alone.kernel));
    }
    std::optional<RowError> error = Compare(workload, tuned, settings.is_exact);
    if (!error) {
      ++evidence.launches;
      evidence.varied.insert(varied.begin(), varied.end());
    } else if (!error->is_skip() &&
               IsSound(workload)) {  // a launch that the driver refuses goes to the original
      error->message =
          fmt::format("{} at {}: {}", alone.kernel, LaunchText(*LaunchesOf(workload).back()), error->message);
      return error;
    }
  }
  return std::nullopt;
}

std::optional<RowError> Verifier::Compare(const Workload& original, Workload tuned, bool is_exact) {
  if (is_exact) return CompareBits(original, tuned);
  tuned.problem.original = original.procedure;
  return ErrorOf(worker_->Execute(tuned, {}));
}

// Whether the original has a result for this launch: it runs, has no race, and stays within its buffers.
bool Verifier::IsSound(const Workload& original) {
  Program mirrored = ProgramOf(original, LaunchesOf(original).back()->kernel);
  mirrored.texts["clgauge_mirror.cl"] = kMirror;
  mirrored.files.insert(mirrored.files.begin(), "clgauge_mirror.cl");
  const std::optional<RowError> error =
      Compare(original, WithLastLaunchFrom(original, mirrored), /*is_exact=*/false);
  if (error && error->kind != RowError::Kind::kBuildFailure) return false;
  return Count(*worker_, *front_end_, original).out_of_bounds.empty();
}

}  // namespace clgauge::analysis
