#include "analysis/tune/variations.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <variant>

#include "analysis/experiments/launches.h"
#include "analysis/tune/captured_workload.h"
#include "description/wording.h"

namespace clgauge::analysis {
namespace {

using contract::Parameter;

// A new value for the `rank`-th number that is varied, so that equal sizes come apart.
using Resizing = std::function<std::size_t(std::size_t value, std::size_t rank)>;

constexpr std::size_t kSmallestSize = 16;  // a smaller number is a count of taps or steps

std::size_t Odd(std::size_t value, std::size_t rank) {
  if (value < kSmallestSize) return value > 2 ? value - 1 : value + 1;
  const auto shrunk = static_cast<std::size_t>(std::pow(static_cast<double>(value), 0.8));
  return std::max<std::size_t>(shrunk - shrunk * (rank % 3) / 5, 2) | 1U;
}

std::size_t Tiny(std::size_t value, std::size_t rank) { return std::min(value, 3 - rank % 3); }

// For a launch whose groups must divide it.
Resizing OddMultipleOf(std::size_t unit) {
  return [unit](std::size_t value, std::size_t rank) {
    return value <= 3 * unit ? value : unit * std::min(Odd(value, rank) / unit | 1U, value / unit - 1);
  };
}

Resizing AtMostOne(std::size_t unit) {
  return [unit](std::size_t value, std::size_t /*rank*/) { return std::min(value, unit); };
}

// A param in the options would give another program, which no contract is for.
Description WithSizes(Description description, const Point& at, const Resizing& resize) {
  std::string options = description.variants.front().program.options.text;
  for (const auto& [name, program] : description.programs) options += ' ' + program.options.text;
  std::size_t rank = 0;
  for (Param& param : description.params) {
    if (param.formula) continue;
    AxisValue value = at.Has(param.name) ? at.At(param.name) : param.values.front();
    const bool is_size = !param.is_knob && !param.is_floating && !value.is_word() && value.Number() >= 1 &&
                         value.Number() == std::floor(value.Number()) && !HasWord(options, param.name);
    if (is_size) value = static_cast<double>(resize(static_cast<std::size_t>(value.Number()), rank++));
    param.values = {value};
    param.is_axis = false;
  }
  return description;
}

std::size_t GroupSize(const Launch& launch, std::size_t d) {
  return launch.local.empty() ? 1 : launch.local[d];
}

// Some of the groups. Where the original is right for the whole launch, it is for these.
bool Shrink(Launch& launch, const Resizing& resize) {
  const Extent before = launch.global;
  for (std::size_t d = 0; d < launch.global.size(); ++d) {
    const std::size_t groups = launch.global[d] / GroupSize(launch, d);
    launch.global[d] = std::min(resize(groups, d), groups) * GroupSize(launch, d);
  }
  return launch.global != before;
}

bool Shift(Launch& launch) {
  launch.offset.resize(launch.global.size());
  const Extent before = launch.offset;
  for (std::size_t d = 0; d < launch.global.size(); ++d) {
    const std::size_t group = GroupSize(launch, d);
    const std::size_t left_out = (launch.global[d] / group + 1 + d) / 3;
    if (left_out * group >= launch.global[d]) continue;
    launch.global[d] -= left_out * group;
    launch.offset[d] += left_out * group - (d == 0 && left_out > 0 && group > 1 ? 1 : 0);
  }
  return launch.offset != before;
}

bool Regroup(Launch& launch) {
  if (!launch.local.empty() && launch.local[0] % 2 == 0) {
    launch.local[0] /= 2;
  } else if (launch.local.empty()) {
    launch.local.assign(launch.global.size(), 1);
  } else {
    launch.local.clear();
  }
  return true;
}

// A bound that the global size was rounded up from takes that size along. Any other size shrinks further, so
// as to stay within what the new arguments describe.
bool ChangeArguments(Launch& launch, const std::vector<Parameter>& parameters, const Resizing& resize) {
  const Launch before = launch;
  std::vector<bool> follows(launch.global.size());
  std::size_t rank = 0;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    auto* scalar = std::get_if<Scalar>(&launch.arguments[index]);
    if (scalar == nullptr || !parameters[index].is_scalar()) continue;
    const HostArray bytes(scalar->bytes.size());
    std::ranges::copy(scalar->bytes, bytes.bytes().begin());
    const Numbers number(bytes, scalar->bytes.size(), parameters[index].fields[0]);
    const double value = number.Get(0);
    if (number.type().is_floating()) {
      if (number.type().Holds(0.75 * value + 0.125)) number.Set(0, 0.75 * value + 0.125);
    } else if (value >= 0 && value < static_cast<double>(kLargestExact)) {
      const auto size = static_cast<std::size_t>(value);
      const std::size_t resized = resize(size, rank++);
      number.Set(0, static_cast<double>(resized));
      for (std::size_t d = 0; d < follows.size() && resized > 0; ++d) {
        if (follows[d] || RoundUp(size, GroupSize(launch, d)) != before.global[d]) continue;
        launch.global[d] = RoundUp(resized, GroupSize(launch, d));
        follows[d] = true;
        break;
      }
    }
    std::ranges::copy(bytes.bytes(), scalar->bytes.begin());
  }
  Launch smaller = before;
  Shrink(smaller,
         [&](std::size_t groups, std::size_t d) { return std::max<std::size_t>(resize(groups, d) / 2, 1); });
  for (std::size_t d = 0; d < follows.size(); ++d) {
    if (!follows[d]) launch.global[d] = smaller.global[d];
  }
  return rank > 0;
}

// Passes the first buffer that is written for one that is only read, too.
bool Overlap(Launch& launch, const std::vector<Parameter>& parameters, const Workload& workload) {
  for (std::size_t written = 0; written < parameters.size(); ++written) {
    for (std::size_t read = 0; read < parameters.size() && parameters[written].is_written; ++read) {
      const Argument& target = launch.arguments[written];
      if (parameters[read].is_written || parameters[read].kind != Parameter::Kind::kBuffer ||
          parameters[written].kind != Parameter::Kind::kBuffer ||
          parameters[read].fields != parameters[written].fields ||
          BytesOf(workload, target) < BytesOf(workload, launch.arguments[read])) {
        continue;
      }
      launch.arguments[read] = target;
      return true;
    }
  }
  return false;
}

bool FillWithTiesAndZeros(Workload& workload) { return FillFloats("floor(rand(0, 3))", workload); }

std::size_t TotalBytes(const Workload& workload) {
  std::size_t bytes = 0;
  for (const WorkloadBuffer& buffer : workload.AllBuffers()) bytes += buffer.bytes();
  return bytes;
}

Launch& LastLaunch(Workload& workload) { return std::get<Launch>(workload.procedure.steps.back()); }

}  // namespace

std::vector<std::vector<Description>> Resized(const Description& description, const Point& at) {
  const auto with = [&](const Resizing& resize) { return WithSizes(description, at, resize); };
  return {{with(Odd), with(OddMultipleOf(16)), with(OddMultipleOf(64)), with(OddMultipleOf(256))},
          {with(Tiny), with(AtMostOne(16)), with(AtMostOne(64)), with(AtMostOne(256))}};
}

Workload UpToLaunch(Workload workload, const std::string& kernel) {
  std::vector<WorkloadStep>& steps = workload.procedure.steps;
  const auto first = std::ranges::find_if(steps, [&](const WorkloadStep& step) {
    return std::holds_alternative<Launch>(step) && std::get<Launch>(step).kernel == kernel;
  });
  steps.erase(first + 1, steps.end());
  for (WorkloadStep& step : steps) std::visit([&](auto& any) { any.timed = &step == &steps.back(); }, step);
  workload.procedure.final_names.clear();
  workload.problem.checks.clear();
  workload.problem.original.reset();
  workload.problem.buffers = workload.AllBuffers();
  workload.own_buffers.clear();
  // Those of later launches would only be filled and compared.
  std::set<std::string> used;
  for (const Launch* launch : LaunchesOf(workload)) {
    for (const Argument& argument : launch->arguments) {
      if (const auto* name = std::get_if<std::string>(&argument))
        used.insert(FindBuffer(workload.problem.buffers, *name)->whole());
    }
  }
  const auto is_stored = [](const WorkloadBuffer& buffer) {
    return !std::holds_alternative<std::vector<FieldFill>>(buffer.contents);
  };
  if (steps.size() == 1 && std::ranges::all_of(workload.problem.buffers, is_stored)) {
    std::erase_if(workload.problem.buffers,
                  [&](const WorkloadBuffer& buffer) { return !used.contains(buffer.whole()); });
    std::erase_if(workload.procedure.written, [&](const std::string& name) {
      return FindBuffer(workload.problem.buffers, name) == nullptr;
    });
  }
  return workload;
}

std::vector<Variation> VariationsOf(const Workload& tuned, const std::vector<Workload>& resized,
                                    const contract::Contract& contract) {
  using enum Varied;
  std::vector<Variation> variations;
  for (const Workload& workload : resized) {
    if (TotalBytes(workload) != TotalBytes(tuned) && !LaunchesOf(workload, contract.kernel).empty())
      variations.push_back({UpToLaunch(workload, contract.kernel), {kSizes}});
  }
  // A description says which sizes and arguments go together. With bare numbers that takes a guess.
  const bool has_bare_numbers = variations.empty();
  const Workload seen = UpToLaunch(tuned, contract.kernel);
  const auto add = [&](Workload workload, std::set<Varied> varied,
                       const std::function<bool(Workload&, Launch&)>& change) {
    if (change(workload, LastLaunch(workload)))
      variations.push_back({std::move(workload), std::move(varied)});
  };
  const auto with_arguments = [&](const Resizing& resize) {
    return [&, resize](Workload&, Launch& launch) {
      return ChangeArguments(launch, contract.parameters, resize);
    };
  };
  const Workload small = has_bare_numbers ? seen : variations.front().workload;
  if (has_bare_numbers) add(seen, {kSizes, kArguments}, with_arguments(Odd));
  add(small, {kData}, [&](Workload& workload, Launch& launch) {
    if (has_bare_numbers) Shrink(launch, Odd);
    return FillWithTiesAndZeros(workload);
  });
  add(small, {kSizes, kOffsets}, [&](Workload&, Launch& launch) {
    if (has_bare_numbers) Shrink(launch, Odd);
    return Shift(launch);
  });
  add(small, {kSizes}, [](Workload&, Launch& launch) { return Shrink(launch, Odd); });
  if (has_bare_numbers) add(seen, {kSizes, kArguments}, with_arguments(Tiny));
  add(small, {kOverlaps},
      [&](Workload& workload, Launch& launch) { return Overlap(launch, contract.parameters, workload); });
  add(small, {kGroups}, [](Workload&, Launch& launch) { return Regroup(launch); });
  // A tier for fixed sizes admits no other launch.
  add(seen, {kData}, [](Workload& workload, Launch&) { return FillWithTiesAndZeros(workload); });
  return variations;
}

}  // namespace clgauge::analysis
