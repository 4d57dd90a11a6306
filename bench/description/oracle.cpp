#include "description/oracle.h"

#include <algorithm>
#include <cmath>

#include "description/wording.h"
#include "execute/prepared_case.h"

namespace clgauge {
namespace {

struct Comparison {
  std::string label;  // for messages: "out" or "particles.x"
  Numbers wanted;
  std::size_t count = 0;
  double relative_tolerance = 0;
  double absolute_tolerance = 0;
  bool admits_same_bits = false;  // as where a reference leaves the poison too

  Expected Around(double value) const {
    return {value, std::isfinite(value) ? absolute_tolerance + relative_tolerance * std::abs(value) : 0};
  }

  bool Admits(const Numbers& got, std::size_t i) const {
    const Expected expected = Around(wanted.Get(i));
    // A double drops the low bits of a long.
    if (!got.type().is_floating() && expected.tolerance == 0 && got.type() == wanted.type()) {
      return got.IsIdentical(wanted, i);
    }
    return expected.Admits(got.Get(i)) || (admits_same_bits && got.IsIdentical(wanted, i));
  }

  void RequireEach(const Numbers& got) const {
    const auto bad = FindFirst(count, [&](std::size_t begin, std::size_t end) -> std::optional<std::size_t> {
      for (std::size_t i = begin; i < end; ++i) {
        if (!Admits(got, i)) return i;
      }
      return std::nullopt;
    });
    if (bad) ThrowMismatch(label, *bad, got.Get(*bad), Around(wanted.Get(*bad)));
  }
};

// NaN if any number is.
double Reduce(const Numbers& numbers, std::size_t count, Reduction reduction) {
  long double result = numbers.Get(0);
  for (std::size_t i = 1; i < count; ++i) {
    const long double number = numbers.Get(i);
    if (reduction == Reduction::kSum || std::isnan(number)) {
      result += number;
    } else {
      result = reduction == Reduction::kMin ? std::min(result, number) : std::max(result, number);
    }
  }
  return static_cast<double>(result);
}

Check CheckOf(const std::string& buffer, std::size_t element_bytes, Field field, const Comparison& comparison,
              Reduction reduction) {
  if (reduction == Reduction::kNone) {
    return {buffer, [=](const HostArray& got) {
              comparison.RequireEach(Numbers(got, element_bytes, field));
              return Remarks();
            }};
  }
  const Expected expected = comparison.Around(Reduce(comparison.wanted, comparison.count, reduction));
  return {buffer, [=, label = comparison.label](const HostArray& got) {
            const Numbers numbers(got, element_bytes, field);
            const double reduced = Reduce(numbers, numbers.size(), reduction);
            if (expected.Admits(reduced)) return Remarks();
            throw WrongResult("{} reduces to {}, wanted {} within {:.3g}", label, reduced, expected.value,
                              expected.tolerance);
          }};
}

// Runs launches once on fresh copies of the buffers.
class Replay {
 public:
  Replay(const Plan& plan, const std::vector<Launch>& launches, const Arrays& inputs, DeviceContext& context)
      : case_(CaseOf(plan, launches, inputs)), instance_(case_.problem), trial_(context, case_, instance_) {}

  PreparedCase* operator->() { return &trial_; }

 private:
  static Case CaseOf(const Plan& plan, const std::vector<Launch>& launches, const Arrays& inputs) {
    Case replayed{.problem = {.buffers = plan.buffers}, .method = {.program = plan.inspector.program()}};
    for (Buffer& buffer : replayed.problem.buffers) {
      if (!buffer.fill) continue;
      buffer.fill = [filled = inputs.At(buffer.name)](const HostArray& contents) {
        std::ranges::copy(filled.bytes(), contents.bytes().begin());
      };
    }
    for (Launch launch : launches) {
      launch.timed = true;
      replayed.method.steps.emplace_back(std::move(launch));
    }
    return replayed;
  }

  Case case_;
  Instance instance_;
  PreparedCase trial_;
};

// A copy, since the next read may overwrite what a trial has read.
HostArray Snapshot(const HostArray& contents) {
  HostArray copy(contents.bytes().size());
  std::ranges::copy(contents.bytes(), copy.bytes().begin());
  return copy;
}

Numbers FromReference(const PlannedCheck& check, const Plan& plan, const Arrays& inputs,
                      DeviceContext& context) {
  const std::string& buffer = check.reference.final_names.at(check.entry.buffer.text);
  const Place& place = check.entry.reference.front().place;

  Replay replay(plan, check.reference.launches, inputs, context);
  const HostArray poison = inputs.Has(buffer) ? HostArray() : Snapshot(replay->Read(buffer));
  replay->Run();
  try {
    replay->Verify();
  } catch (const StrayWrite& wrong) {
    throw StrayWrite("in the reference: {}", wrong.what());
  }
  const HostArray result = replay->Read(buffer);
  if (std::ranges::equal(poison.bytes(), result.bytes())) {
    throw DescriptionError(
        place, "the reference wrote nothing to {}, so it would pass a kernel that does nothing", buffer);
  }
  return {result, plan.types.at(buffer).bytes, check.field};
}

Numbers FromFile(const PlannedCheck& check) {
  const HostArray contents(check.file->count() * check.file->type().bytes);
  check.file->ReadInto(contents);
  return {contents, check.file->type().bytes, check.file->type().fields.at("")};
}

Numbers FromExpression(const PlannedCheck& check, const Plan& plan, const Arrays& inputs) {
  Numbers wanted(check.count, NumberType());
  Evaluator::Fill(wanted, *check.entry.expect, plan.NamesWithBuffers(&inputs), "expect");
  return wanted;
}

Numbers Wanted(const PlannedCheck& check, const Plan& plan, const Arrays& inputs, DeviceContext& context) {
  if (check.entry.expect) return FromExpression(check, plan, inputs);
  return check.file ? FromFile(check) : FromReference(check, plan, inputs, context);
}

bool Passes(const Check& check, const HostArray& contents) try {
  check.judge(contents);
  return true;
} catch (const WrongResult&) {
  return false;
}

double TypicalMagnitude(const Numbers& numbers) {
  double sum = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (const double number = numbers.Get(i); std::isfinite(number)) sum += std::abs(number);
  }
  return sum / static_cast<double>(numbers.size());
}

}  // namespace

Oracle DescribedOracle(const std::shared_ptr<const Plan>& plan, DeviceContext& context,
                       const Listener& warn) {
  if (plan->checks.empty()) return {};
  return [plan, &context, warn](const Arrays& inputs) {
    std::vector<Check> checks;
    for (const PlannedCheck& planned : plan->checks) {
      const CheckEntry& entry = planned.entry;
      const Comparison comparison{FieldLabel(entry.buffer.text, entry.field),
                                  Wanted(planned, *plan, inputs, context),
                                  planned.count,
                                  planned.relative_tolerance,
                                  planned.absolute_tolerance,
                                  !entry.reference.empty()};
      checks.push_back(CheckOf(planned.buffer, plan->types.at(planned.buffer).bytes, planned.field,
                               comparison, entry.reduction));
      if (inputs.Has(planned.buffer) && Passes(checks.back(), inputs.At(planned.buffer))) {
        const DescriptionError weakness(
            entry.buffer.place, "the untouched {} passes this check, so a kernel that does nothing would too",
            comparison.label);
        warn(weakness.what());
      }
    }
    return checks;
  };
}

std::size_t OracleBytes(const Plan& plan) {
  std::size_t bytes = 0;
  for (const PlannedCheck& check : plan.checks) bytes += check.count * sizeof(double);
  return bytes;
}

Oracle UnchangedResultOracle(const std::shared_ptr<const Plan>& plan, DeviceContext& context,
                             double tolerance) {
  return [plan, &context, tolerance](const Arrays& inputs) {
    Replay replay(*plan, plan->schedule.launches, inputs, context);
    replay->Run();
    std::vector<Check> checks;
    for (const auto& [buffer, use] : plan->schedule.uses) {
      if (!use.may_be_written) continue;
      const HostArray result = replay->Read(buffer);
      // Of a struct whose fields the description does not name, only the bytes are known.
      const ElementType& known = plan->types.at(buffer);
      const ElementType type = known.fields.empty() ? *BuiltInType("uchar") : known;
      for (const auto& [name, field] : type.fields) {
        const Numbers wanted(result, type.bytes, field);
        const double relative = field.number.is_floating() ? tolerance : 0;
        const Comparison comparison{FieldLabel(buffer, name),
                                    wanted,
                                    wanted.size(),
                                    relative,
                                    relative * TypicalMagnitude(wanted),
                                    true};
        checks.push_back(CheckOf(buffer, type.bytes, field, comparison, Reduction::kNone));
      }
    }
    return checks;
  };
}

}  // namespace clgauge
