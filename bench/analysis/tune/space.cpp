#include "analysis/tune/space.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/causes/cause.h"
#include "analysis/experiments/compiler_option.h"

namespace clgauge::analysis {
namespace {

constexpr double kWeightOfKnobs = 4;  // the user expects something of them

std::string ChoiceOf(const Experiment& experiment) {
  return experiment.choice.empty() ? experiment.name : experiment.choice;
}

// On a CPU nearly all of the gain comes from vectors, and from what they cannot do themselves. The rest waits
// for a few of their shapes.
double DelayOf(const Stacking& stacking, const Device& device) {
  constexpr double kOfLesserGains = 0.3;
  constexpr double kOfOpeners = 0.01;  // the mappings keep sums in registers themselves
  if (stacking.goes_first) return 0;
  return device.is_cpu() ? kOfLesserGains : stacking.opens_others ? kOfOpeners : 0;
}

std::vector<TuningAxis::Value> ValuesWith(Effect effect,
                                          const std::function<Experiments(const Cause&)>& propose) {
  std::vector<TuningAxis::Value> values;
  for (const Cause& cause : Causes()) {
    for (Experiment& experiment : propose(cause)) {
      if (experiment.effect != effect) continue;
      const std::string label = experiment.name;
      values.push_back({.label = label, .experiment = std::move(experiment), .cause = std::string(cause.id)});
    }
  }
  return values;
}

std::vector<TuningAxis::Value> Suspected(Effect effect, const Subject& subject) {
  return ValuesWith(effect, [&](const Cause& cause) { return cause.ExperimentsOn(subject); });
}

// The cures of all causes: first those that open the way for others, then those for which the counts speak.
std::vector<TuningAxis::Value> AllCures(const Subject& subject) {
  std::vector<TuningAxis::Value> all =
      ValuesWith(Effect::kKeepsResult, [&](const Cause& cause) { return cause.cures(subject); });
  const std::vector<TuningAxis::Value> suspected = Suspected(Effect::kKeepsResult, subject);
  const auto sign_of = [&](const TuningAxis::Value& value) {
    return std::ranges::find(suspected, value.label, &TuningAxis::Value::label);
  };
  // An experiment can cure several causes. As in `diagnose`, it goes by the first that there is a sign of.
  for (TuningAxis::Value& value : all) {
    if (const auto sign = sign_of(value); sign != suspected.end()) value.cause = sign->cause;
  }
  std::ranges::stable_sort(all, {}, [&](const TuningAxis::Value& value) {
    return std::pair(!value.experiment->stacking.opens_others, sign_of(value) == suspected.end());
  });
  return all;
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
    for (TuningAxis::Value& value : Suspected(Effect::kGivesUpAccuracy, subject)) {
      if (seen.emplace(value.experiment->kernel, value.label).second) values.push_back(std::move(value));
    }
  }
  return values;
}

void Space::AddKnob(const std::string& name, std::vector<TuningAxis::Value> values) {
  // Neighbouring values tend to do alike, so a shuffled list shows the whole range sooner.
  Neighbourhood neighbourhood{
      .axis = axes_.size(), .values = std::vector<std::size_t>(values.size()), .weight = kWeightOfKnobs};
  std::iota(neighbourhood.values.begin(), neighbourhood.values.end(), 0);
  std::ranges::shuffle(neighbourhood.values, std::mt19937(static_cast<unsigned>(neighbourhood.axis)));
  neighbourhoods_.push_back(neighbourhood);
  axes_.push_back({.name = name, .values = std::move(values), .is_knob = true});
  ++knobs_;
}

void Space::AddExperiments(const std::vector<Subject>& kernels, bool relaxes_accuracy) {
  // In the order in which their first guesses are tried.
  std::vector<TuningAxis::Value> values;
  const auto add = [&](const std::vector<TuningAxis::Value>& more) {
    values.insert(values.end(), more.begin(), more.end());
  };
  for (const Subject& subject : kernels) add(AllCures(subject));
  if (relaxes_accuracy) add(InexactExperiments(kernels));
  if (!kernels.empty()) add(RegisterLimits(kernels.front()));

  std::map<std::pair<std::size_t, std::string>, std::size_t> neighbourhood_of;  // by axis and cause
  for (const TuningAxis::Value& value : values) {
    const std::string choice = ChoiceOf(*value.experiment);
    auto axis = std::ranges::find_if(axes_, [&](const TuningAxis& one) {
      return !one.is_knob && one.name == choice && one.kernel == value.experiment->kernel;
    });
    if (axis == axes_.end()) {
      axis = axes_.insert(axis, {.name = choice,
                                 .kernel = value.experiment->kernel,
                                 .values = {{"as written"}},
                                 .stacking = value.experiment->stacking});
    }
    if (std::ranges::count(axis->values, value.label, &TuningAxis::Value::label) > 0) continue;
    const auto index = static_cast<std::size_t>(axis - axes_.begin());
    const auto [neighbourhood, is_new] =
        neighbourhood_of.try_emplace({index, value.cause}, neighbourhoods_.size());
    if (is_new)
      neighbourhoods_.push_back(
          {.axis = index, .delay = DelayOf(value.experiment->stacking, kernels.front().device)});
    neighbourhoods_[neighbourhood->second].values.push_back(axis->values.size());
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
    return std::tuple(axes_[axis].stacking.stage, axes_[axis].name, axis);
  });
  Combination before = combination;
  before[last] = 0;
  Candidate candidate = Make(before);
  try {
    Changed changed = axes_[last].values[combination[last]].experiment->apply(candidate.workload);
    const source::Change& change = changed;
    candidate.combination[last] = combination[last];
    candidate.workload = std::move(changed.workload);
    candidate.changes.push_back({change, last});
  } catch (const Unsupported&) {  // NOLINT(bugprone-empty-catch): the combination shows that it is left out
  }
  return made_[combination] = std::move(candidate);
}

}  // namespace clgauge::analysis
