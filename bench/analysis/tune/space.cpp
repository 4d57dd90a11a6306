#include "analysis/tune/space.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include "analysis/causes/cause.h"
#include "analysis/experiments/compiler_option.h"

namespace clgauge::analysis {
namespace {

constexpr double kWeightOfKnobs = 4;  // the user expects something of them

// What changes the arithmetic comes first, so that the mapping of the work-items can build on it. The groups
// are sized for the mapped work-items, and local memory for the groups. A CPU then runs each group as one
// work-item.
constexpr auto kOrder = std::to_array<std::string_view>(
    {"multiply_powers", "float_literals", "constant_arguments", "sums_in_registers", "restrict_pointers",
     "binary_search", "unstride", "reduce_in_group", "pad_local_arrays", "swap_dimensions",
     "divide_by_multiplying", "narrow_indices", "unroll_loops", "mapping", "local_size",
     "move_private_arrays", "combine_atomics", "gather_atomics", "whole_group"});

std::string ChoiceOf(const Experiment& experiment) {
  return experiment.choice.empty() ? experiment.name : experiment.choice;
}

bool OpensOthers(const std::string& choice) {
  return choice == "multiply_powers" || choice == "sums_in_registers" || choice == "restrict_pointers" ||
         choice == "binary_search";
}

// On a CPU nearly all of the gain comes from vectors, and from what they cannot do themselves. The rest waits
// for a few of their shapes.
double DelayOf(const Experiment& experiment, const Device& device) {
  constexpr double kOfLesserGains = 0.3;
  constexpr double kOfOpeners = 0.01;  // the mappings keep sums in registers themselves
  const std::string choice = ChoiceOf(experiment);
  const bool leads = choice == "multiply_powers" || choice == "binary_search" || choice == "whole_group" ||
                     choice.ends_with("_atomics") ||
                     (choice == "mapping" && !experiment.name.starts_with("groups_"));
  if (leads) return 0;
  return device.is_cpu() ? kOfLesserGains : OpensOthers(choice) ? kOfOpeners : 0;
}

Subject WithoutCounts(Subject subject) {
  subject.counts = nullptr;
  return subject;
}

std::vector<TuningAxis::Value> ExperimentsWith(Effect effect, const Subject& subject) {
  std::vector<TuningAxis::Value> values;
  for (const Cause& cause : Causes()) {
    for (Experiment& experiment : cause.experiments(subject)) {
      if (experiment.effect != effect) continue;
      const std::string label = experiment.name;
      values.push_back({.label = label, .experiment = std::move(experiment), .cause = std::string(cause.id)});
    }
  }
  return values;
}

// With fewer registers for each work-item, more of them run at once.
std::vector<TuningAxis::Value> RegisterLimits(const Subject& subject) {
  std::vector<TuningAxis::Value> values;
  if (!subject.device.Has("cl_nv_compiler_options")) return values;
  for (const std::string limit : {"64", "32"}) {
    for (Experiment& experiment : WithOption(subject, "registers_" + limit, "-cl-nv-maxrregcount=" + limit)) {
      experiment.effect = Effect::kKeepsResult;
      experiment.choice = "register_limit";
      values.push_back({.label = experiment.name, .experiment = experiment, .cause = "register_limit"});
    }
  }
  return values;
}

}  // namespace

std::vector<TuningAxis::Value> InexactExperiments(const std::vector<Subject>& kernels) {
  std::vector<TuningAxis::Value> values;
  std::set<std::pair<std::string, std::string>> seen;
  for (const Subject& subject : kernels) {
    for (TuningAxis::Value& value : ExperimentsWith(Effect::kGivesUpAccuracy, subject)) {
      if (seen.emplace(value.experiment->kernel, value.label).second) values.push_back(std::move(value));
    }
  }
  return values;
}

void Space::AddKnob(const std::string& name, std::vector<TuningAxis::Value> values) {
  // Neighbouring values tend to do alike, so a shuffled list shows the whole range sooner.
  Lead lead{
      .axis = axes_.size(), .values = std::vector<std::size_t>(values.size()), .weight = kWeightOfKnobs};
  std::iota(lead.values.begin(), lead.values.end(), 0);
  std::ranges::shuffle(lead.values, std::mt19937(static_cast<unsigned>(lead.axis)));
  leads_.push_back(lead);
  axes_.push_back({.name = name, .values = std::move(values), .is_knob = true});
  ++knobs_;
}

void Space::AddExperiments(const std::vector<Subject>& kernels, bool relaxes_accuracy) {
  // In the order in which their first guesses are tried.
  std::vector<TuningAxis::Value> values;
  const auto add = [&](const std::vector<TuningAxis::Value>& more) {
    values.insert(values.end(), more.begin(), more.end());
  };
  for (const Subject& subject : kernels) {
    std::vector<TuningAxis::Value> all = ExperimentsWith(Effect::kKeepsResult, WithoutCounts(subject));
    const std::vector<TuningAxis::Value> suspected = ExperimentsWith(Effect::kKeepsResult, subject);
    // An experiment can cure several causes. It goes by the last of them that there is a sign of.
    const auto has_sign = [&](const TuningAxis::Value& value) {
      return std::ranges::any_of(suspected, [&](const TuningAxis::Value& sign) {
        return sign.label == value.label && sign.cause == value.cause;
      });
    };
    for (TuningAxis::Value& value : all) {
      for (const TuningAxis::Value& twin : all) {
        if (twin.label == value.label && has_sign(twin)) value.cause = twin.cause;
      }
    }
    std::ranges::stable_sort(all, {}, [&](const TuningAxis::Value& value) {
      return std::tuple(!OpensOthers(ChoiceOf(*value.experiment)), !has_sign(value));
    });
    add(all);
  }
  if (relaxes_accuracy) add(InexactExperiments(kernels));
  if (!kernels.empty()) add(RegisterLimits(kernels.front()));

  std::map<std::pair<std::size_t, std::string>, std::size_t> lead_of;  // by axis and cause
  for (const TuningAxis::Value& value : values) {
    const std::string choice = ChoiceOf(*value.experiment);
    auto axis = std::ranges::find_if(axes_, [&](const TuningAxis& one) {
      return !one.is_knob && one.name == choice && one.kernel == value.experiment->kernel;
    });
    if (axis == axes_.end()) {
      axis = axes_.insert(axis, {.name = choice,
                                 .kernel = value.experiment->kernel,
                                 .values = {{"as written"}},
                                 .opens_others = OpensOthers(choice)});
    }
    if (std::ranges::count(axis->values, value.label, &TuningAxis::Value::label) > 0) continue;
    const auto index = static_cast<std::size_t>(axis - axes_.begin());
    const auto [lead, is_new] = lead_of.try_emplace({index, value.cause}, leads_.size());
    if (is_new)
      leads_.push_back({.axis = index, .delay = DelayOf(*value.experiment, kernels.front().device)});
    leads_[lead->second].values.push_back(axis->values.size());
    axis->values.push_back(value);
  }
}

Point Space::KnobsOf(const Combination& combination) const {
  Point knobs;
  for (std::size_t axis = 0; axis < knobs_; ++axis)
    knobs = knobs.With(axes_[axis].name, axes_[axis].values[combination[axis]].of_knob);
  return knobs;
}

Combination Space::Plain(Combination combination) const {
  std::fill(combination.begin() + static_cast<std::ptrdiff_t>(knobs_), combination.end(), 0);
  return combination;
}

const Candidate& Space::Make(const Combination& combination) {
  if (const auto made = made_.find(combination); made != made_.end()) return made->second;
  std::vector<std::size_t> chosen;
  for (std::size_t axis = knobs_; axis < axes_.size(); ++axis) {
    if (combination[axis] != 0) chosen.push_back(axis);
  }
  if (chosen.empty())
    return made_[combination] = {.combination = combination, .workload = resolve_(KnobsOf(combination))};

  const std::size_t last = std::ranges::max(chosen, {}, [&](std::size_t axis) {
    return std::pair(std::ranges::find(kOrder, axes_[axis].name), axis);
  });
  Combination before = combination;
  before[last] = 0;
  Candidate candidate = Make(before);
  try {
    Change change = axes_[last].values[combination[last]].experiment->apply(candidate.workload);
    candidate.combination[last] = combination[last];
    candidate.workload = std::move(change.workload);
    candidate.changes.push_back({last, change.summary, change.terms});
  } catch (const Unsupported&) {  // NOLINT(bugprone-empty-catch): the combination shows that it is left out
  }
  return made_[combination] = std::move(candidate);
}

}  // namespace clgauge::analysis
