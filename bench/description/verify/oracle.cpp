#include "description/verify/oracle.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "description/case_of.h"
#include "description/data_file.h"
#include "description/verify/comparison.h"
#include "description/verify/inputs.h"
#include "description/wording.h"
#include "execute/poison.h"
#include "execute/prepared_case.h"
#include "support/channel.h"

namespace clgauge {
namespace {

// What steps leave in a buffer, after a run under each poison. One run will do if no buffer is poisoned.
struct Result {
  HostArray first;
  std::optional<HostArray> second;

  std::optional<Numbers> Repeated(std::size_t element_bytes, Field field) const {
    return second ? std::optional(Numbers(*second, element_bytes, field)) : std::nullopt;
  }
};

HostArray Copy(const HostArray& contents) {
  HostArray copy(contents.bytes().size());
  std::ranges::copy(contents.bytes(), copy.bytes().begin());
  return copy;
}

// "particles.mass", or "particles.(byte 16)" for a member whose name is not known.
std::string MemberLabel(const std::string& buffer, const ElementType& type, const Field& member) {
  for (const auto& [name, field] : type.fields) {
    if (field.offset == member.offset && field.lanes == member.lanes) return FieldLabel(buffer, name);
  }
  return fmt::format("{}.(byte {})", buffer, member.offset);
}

Check CheckOf(const std::string& buffer, std::size_t element_bytes, Field field, Comparison comparison,
              Reduction reduction) {
  return {buffer, [=, comparison = std::move(comparison)](const HostArray& got) {
            comparison.Require(Numbers(got, element_bytes, field), reduction);
            return Remarks();
          }};
}

bool Passes(const Check& check, const HostArray& contents) try {
  check.judge(contents);
  return true;
} catch (const WrongResult&) {
  return false;
}

class CheckMaker {
 public:
  CheckMaker(const WorkloadProblem& problem, const Arrays& inputs, DeviceContext& context)
      : problem_(problem), inputs_(inputs), context_(context) {}

  std::vector<Check> FromChecks() {
    std::vector<Check> checks;
    for (const WorkloadCheck& check : problem_.checks) {
      std::vector<Check> parts = PartsOf(check);
      const auto passes_untouched = [&](const Check& part) { return Passes(part, inputs_.At(part.buffer)); };
      if (BufferNamed(check.buffer.text).is_filled() && std::ranges::all_of(parts, passes_untouched)) {
        const DescriptionError weakness(
            check.buffer.place, "the untouched {} passes this check, so a kernel that does nothing would too",
            FieldLabel(check.buffer.text, check.field_name));
        parts.push_back({check.buffer.text, [text = std::string(weakness.what())](const HostArray&) {
                           return Remarks{.warnings = {text}};
                         }});
      }
      checks.insert(checks.end(), parts.begin(), parts.end());
    }
    return checks;
  }

  std::vector<Check> FromOriginal(const Procedure& original) {
    std::vector<Check> checks;
    bool has_written = false;
    for (const WorkloadBuffer& named : problem_.buffers) {
      const WorkloadBuffer& buffer = BufferNamed(original.FinalName(named.name));
      if (!original.written.contains(buffer.name)) continue;
      const Result& result = ResultOf(original, buffer.name);
      has_written |=
          buffer.is_filled() && !std::ranges::equal(inputs_.At(buffer.name).bytes(), result.first.bytes());
      for (const Field& field : buffer.type.AllFields()) {
        const Numbers wanted(result.first, buffer.type.bytes, field);
        const double tolerance = ToleranceOfRewrites(field.number);
        const Comparison comparison{
            .label = MemberLabel(named.name, buffer.type, field),
            .wanted = wanted,
            .repeated = result.Repeated(buffer.type.bytes, field),
            .count = wanted.size(),
            .relative_tolerance = tolerance,
            .absolute_tolerance = tolerance > 0 ? tolerance * TypicalMagnitude(wanted) : 0,
            .admits_unwritten = true};
        has_written |= comparison.RequireSound(Reduction::kNone) > 0 && !buffer.is_filled();
        checks.push_back(CheckOf(named.name, buffer.type.bytes, field, comparison, Reduction::kNone));
      }
    }
    if (!has_written) throw WrongResult("the original changes no buffer, so there is no result to compare");
    return checks;
  }

 private:
  const WorkloadBuffer& BufferNamed(const std::string& name) const {
    if (const WorkloadBuffer* buffer = FindBuffer(problem_.buffers, name)) return *buffer;
    throw Error("there is no buffer '{}'", name);
  }

  // One, or one for each member of a struct that is checked as a whole.
  std::vector<Check> PartsOf(const WorkloadCheck& check) {
    const std::string& name = check.buffer.text;
    const ElementType& type = BufferNamed(name).type;
    Comparison comparison{.label = FieldLabel(name, check.field_name),
                          .wanted = Numbers({}, type.bytes, check.field),
                          .count = check.count,
                          .relative_tolerance = check.relative_tolerance,
                          .absolute_tolerance = check.absolute_tolerance};
    const auto part = [&](Field field) {
      comparison.RequireSound(check.reduction);
      return CheckOf(name, type.bytes, field, comparison, check.reduction);
    };
    if (const auto* expression = std::get_if<Setting>(&check.wanted)) {
      comparison.wanted = Evaluated(*expression, check);
      return {part(check.field)};
    }

    const auto* file = std::get_if<FileContents>(&check.wanted);
    const auto* reference = std::get_if<Procedure>(&check.wanted);
    const ElementType stored = file != nullptr ? WantedType(check, type) : type;
    const Result result = file != nullptr ? Result{DataFile(*file, stored).Read()}
                                          : ResultOf(*reference, reference->FinalName(name));
    const auto take = [&](Field field) {
      comparison.wanted = Numbers(result.first, stored.bytes, field);
      comparison.repeated = result.Repeated(stored.bytes, field);
    };
    if (!type.is_struct() || !check.field_name.empty()) {
      take(file != nullptr ? stored.fields.at("") : check.field);
      return {part(check.field)};
    }
    std::vector<Check> parts;
    for (const Field& member : type.AllFields()) {
      take(member);
      comparison.label = MemberLabel(name, type, member);
      comparison.count = check.count * member.lanes;
      comparison.relative_tolerance = member.number.is_floating() ? check.relative_tolerance : 0;
      comparison.absolute_tolerance = member.number.is_floating() ? check.absolute_tolerance : 0;
      parts.push_back(part(member));
    }
    return parts;
  }

  Numbers Evaluated(const Setting& expression, const WorkloadCheck& check) const {
    const NumberType type = check.field.number;
    const std::optional<ExactNumber> literal = WholeLiteral(expression.text);
    Numbers wanted(check.count, literal && type.is_long() && type.Holds(*literal) ? type : NumberType());
    constexpr double kRoundingOfDoubles = 1e-15;
    const bool must_be_exact = !type.is_floating() && check.relative_tolerance < kRoundingOfDoubles;
    Evaluator::Fill(wanted, expression, NamesIn(problem_, &inputs_), "expect", must_be_exact);
    return wanted;
  }

  const Result& ResultOf(const Procedure& procedure, const std::string& buffer) {
    const auto [results, is_new] = results_.try_emplace(Encode(procedure));
    if (is_new) results->second = Replay(procedure);
    return results->second.at(buffer);
  }

  // Runs the steps on copies of the inputs, and keeps each buffer that a check may ask for.
  std::map<std::string, Result> Replay(const Procedure& procedure) const try {
    Case replayed = CaseOf({.problem = {.buffers = problem_.buffers}, .procedure = procedure}, context_);
    bool is_poisoned = false;
    for (Buffer& buffer : replayed.problem.buffers) {
      is_poisoned |= buffer.role == Role::kOutput || buffer.role == Role::kScratch;
      if (!buffer.fill) continue;
      buffer.fill = [filled = inputs_.At(buffer.name)](const HostArray& contents) {
        std::ranges::copy(filled.bytes(), contents.bytes().begin());
      };
    }
    std::set<std::string> kept = problem_.checks.empty() ? procedure.written : std::set<std::string>();
    for (const WorkloadCheck& check : problem_.checks) kept.insert(procedure.FinalName(check.buffer.text));

    Instance instance(replayed.problem);
    PreparedCase prepared(context_, replayed, instance);
    std::map<std::string, Result> results;
    const auto run = [&](auto Result::*contents) {
      prepared.Run();
      prepared.Verify();
      for (const std::string& buffer : kept) results[buffer].*contents = Copy(prepared.Read(buffer));
    };
    run(&Result::first);
    if (is_poisoned) {
      prepared.Poison(kPoisons[1]);
      run(&Result::second);
    }
    return results;
  } catch (const StrayWrite& wrong) {
    throw StrayWrite("in the reference: {}", wrong.what());
  } catch (const WrongResult& wrong) {
    throw WrongResult("in the reference: {}", wrong.what());
  }

  const WorkloadProblem& problem_;
  const Arrays& inputs_;
  DeviceContext& context_;
  std::map<std::string, std::map<std::string, Result>> results_;  // by the encoded procedure
};

}  // namespace

Oracle OracleOf(const WorkloadProblem& problem, DeviceContext& context) {
  if (problem.checks.empty() && !problem.original) return {};
  return [kept = std::make_shared<const WorkloadProblem>(problem), &context](const Arrays& inputs) {
    CheckMaker maker(*kept, inputs, context);
    return kept->checks.empty() ? maker.FromOriginal(kept->original.value()) : maker.FromChecks();
  };
}

std::size_t OracleBytes(const WorkloadProblem& problem) {
  std::size_t bytes = 0;
  for (const WorkloadCheck& check : problem.checks) bytes += check.count * sizeof(double);
  if (!problem.checks.empty() || !problem.original) return bytes;
  for (const WorkloadBuffer& buffer : problem.buffers) {
    if (problem.original->written.contains(buffer.name)) bytes += kPoisons.size() * buffer.bytes();
  }
  return bytes;
}

}  // namespace clgauge
