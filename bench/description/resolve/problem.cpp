#include "description/resolve/problem.h"

#include <algorithm>
#include <string>
#include <vector>

#include "description/data_file.h"
#include "description/resolve/buffers.h"
#include "description/resolve/procedure.h"
#include "description/verify/comparison.h"
#include "description/verify/inputs.h"
#include "description/wording.h"

namespace clgauge {
namespace {

// The ceiling whose share of writes is nearest to the buffers'.
Traffic TrafficOf(const std::vector<WorkloadBuffer>& buffers, const BufferUses& uses) {
  double read = 0;
  double written = 0;
  for (const WorkloadBuffer& buffer : buffers) {
    const auto use = uses.find(buffer.name);
    if (use == uses.end() || buffer.view) continue;
    if (buffer.is_filled()) read += static_cast<double>(buffer.bytes());
    if (use->second.may_be_written) written += static_cast<double>(buffer.bytes());
  }
  const double share = written / (read + written);
  if (share < 1.0 / 6) return Traffic::kRead;
  if (share < 5.0 / 12) return Traffic::kTriad;
  return share < 3.0 / 4 ? Traffic::kCopy : Traffic::kWrite;
}

Precision PrecisionOf(const std::vector<WorkloadBuffer>& buffers) {
  for (const WorkloadBuffer& buffer : buffers) {
    for (const Field& field : buffer.type.AllFields()) {
      if (field.number == NumberType{NumberType::Kind::kFloating, sizeof(double)}) return Precision::kF64;
    }
  }
  return Precision::kF32;
}

// Those that fills and checks name, so that a change of any other leaves the problem equal.
std::map<std::string, double> ParamsInUse(const Description& description, const Names& names) {
  std::string expressions;
  for (const BufferEntry& buffer : description.buffers) {
    if (!buffer.fill) continue;
    for (const auto& [field, settings] : buffer.fill->fields) {
      for (const Setting& setting : settings) expressions += setting.text + ' ';
    }
  }
  for (const CheckEntry& check : description.checks)
    expressions += check.expect.value_or(Setting()).text + ' ';
  std::map<std::string, double> params = names.numbers;
  std::erase_if(params, [&](const auto& param) { return !HasWord(expressions, param.first); });
  return params;
}

class ProblemResolver {
 public:
  ProblemResolver(const Description& description, const Point& at, const VariantEntry& variant,
                  DeviceContext& context)
      : description_(description),
        variant_(variant),
        evaluator_(NamesAt(description, at)),
        programs_(description, variant.program, evaluator_, context),
        reference_programs_(description, description.variants.front().program, evaluator_, context) {}

  WorkloadProblem Resolve() && {
    problem_.params = ParamsInUse(description_, evaluator_.names());
    final_names_ = AddUses(variant_.runs, description_, evaluator_, programs_, uses_);
    const BufferUses own_uses = uses_;
    for (const CheckEntry& check : description_.checks) AddUsesOf(check);
    for (const BufferEntry& entry : description_.buffers) AddBuffer(entry);

    if (std::ranges::all_of(description_.checks, &CheckEntry::wants_first_variant)) {
      problem_.original = ProcedureOf(variant_.runs, programs_);
    }
    for (const CheckEntry& check : description_.checks) problem_.checks.push_back(CheckOf(check));

    Work& work = problem_.work;
    if (description_.bytes) work.bytes = evaluator_.NonNegative(*description_.bytes);
    if (description_.flops) work.flops = evaluator_.NonNegative(*description_.flops);
    if (work.bytes > 0) work.traffic = TrafficOf(problem_.buffers, own_uses);
    if (work.flops > 0) work.precision = PrecisionOf(problem_.buffers);
    return std::move(problem_);
  }

 private:
  void AddUsesOf(const CheckEntry& check) {
    const std::string& name = check.buffer.text;
    std::vector<std::string> checked{name, final_names_.at(name)};
    if (!check.reference.empty()) {
      checked.push_back(
          AddUses(check.reference, description_, evaluator_, reference_programs_, uses_).at(name));
    }
    for (const std::string& buffer : checked) {
      const BufferEntry& entry = description_.BufferNamed({buffer});
      if (!uses_.contains(buffer) && !entry.type && !entry.within) RefuseUnused(entry);
      uses_[buffer].is_checked = true;
      if (!check.field.empty()) uses_[buffer].fields.insert(check.field);
      if (entry.within) uses_[entry.within->text].is_checked = true;
    }
  }

  [[noreturn]] static void RefuseUnused(const BufferEntry& entry) {
    throw DescriptionError(entry.place, "no launch takes this buffer; remove it, or bind it in 'args'");
  }

  void AddBuffer(const BufferEntry& entry) {
    const bool has_parent = !entry.within || FindBuffer(problem_.buffers, entry.within->text) != nullptr;
    if (has_parent && (uses_.contains(entry.name) || entry.type || entry.width)) {
      BufferUse use = uses_[entry.name];
      if (use.type.empty() && entry.within)
        use.type = FindBuffer(problem_.buffers, entry.within->text)->type.name;
      problem_.buffers.push_back(
          ResolveBuffer(entry, use, description_, problem_.buffers, evaluator_, programs_));
    } else if (description_.variants.size() == 1 && description_.Knobs().empty()) {
      RefuseUnused(entry);
    }
  }

  Procedure ProcedureOf(const std::vector<RunEntry>& runs, Programs& programs) {
    return ResolveProcedure(runs, {},
                            {description_, evaluator_, programs, problem_.buffers, OwnNames(description_)});
  }

  const WorkloadBuffer& BufferNamed(const std::string& name) const {
    return *FindBuffer(problem_.buffers, name);
  }

  WorkloadCheck CheckOf(const CheckEntry& entry) {
    const WorkloadBuffer& buffer = BufferNamed(final_names_.at(entry.buffer.text));
    WorkloadCheck check{.buffer = entry.buffer, .field_name = entry.field, .reduction = entry.reduction};
    const bool is_whole_struct = buffer.type.is_struct() && entry.field.empty() && !entry.expect &&
                                 entry.reduction == Reduction::kNone;
    if (!is_whole_struct) check.field = FieldAt(entry.buffer.place, buffer.type, entry.field);

    std::size_t elements = buffer.count;
    if (entry.expect) {
      Names names = NamesIn(problem_, nullptr);
      names.numbers = evaluator_.names().numbers;
      Evaluator::Validate(*entry.expect, names);
      check.wanted = *entry.expect;
    } else if (entry.file) {
      const FileContents file = evaluator_.DataPath(description_, *entry.file);
      elements = DataFile(file, WantedType(check, buffer.type)).count();
      check.wanted = file;
    } else {
      Procedure reference = entry.reference.empty() ? ProcedureOf(variant_.runs, programs_)
                                                    : ProcedureOf(entry.reference, reference_programs_);
      elements = BufferNamed(reference.final_names.at(entry.buffer.text)).count;
      if (!entry.reference.empty()) RequireOutput(entry, reference);
      check.wanted = std::move(reference);
    }
    check.count = CountOf(entry, elements * check.field.lanes, buffer.count * check.field.lanes);

    // A whole struct has the tolerance of its coarsest floating-point member, and exact integers.
    for (const Field& field : is_whole_struct ? buffer.type.members : std::vector{check.field}) {
      check.relative_tolerance = std::max(check.relative_tolerance, DefaultTolerance(field.number));
    }
    if (entry.relative_tolerance)
      check.relative_tolerance = evaluator_.NonNegative(*entry.relative_tolerance);
    if (entry.absolute_tolerance)
      check.absolute_tolerance = evaluator_.NonNegative(*entry.absolute_tolerance);
    return check;
  }

  void RequireOutput(const CheckEntry& entry, const Procedure& reference) const {
    const std::string output = BufferNamed(reference.FinalName(entry.buffer.text)).whole();
    for (const std::string& name : reference.written) {
      if (BufferNamed(name).whole() == output) return;
    }
    throw DescriptionError(entry.reference.front().place, "the reference must take {} as its output",
                           entry.buffer.text);
  }

  std::size_t CountOf(const CheckEntry& entry, std::size_t available, std::size_t in_buffer) {
    const bool one_by_one = entry.reduction == Reduction::kNone;
    if (!entry.count) {
      if (!one_by_one || available == in_buffer) return available;
      throw DescriptionError(entry.buffer.place,
                             "it has {} numbers, but {} are expected; 'count' checks a first part", in_buffer,
                             available);
    }
    const std::size_t count = evaluator_.Whole(*entry.count);
    if (entry.expect && !one_by_one) return count;
    const std::size_t most = one_by_one ? std::min(available, in_buffer) : available;
    if (count > most) {
      throw DescriptionError(entry.count->place, "this comes to {}, but there are {} numbers", count, most);
    }
    return count;
  }

  const Description& description_;
  const VariantEntry& variant_;
  Evaluator evaluator_;
  Programs programs_;
  Programs reference_programs_;
  BufferUses uses_;
  BufferNames final_names_;
  WorkloadProblem problem_;
};

}  // namespace

WorkloadProblem ResolveProblem(const Description& description, const Point& at, const VariantEntry& variant,
                               DeviceContext& context) {
  return ProblemResolver(description, at, variant, context).Resolve();
}

}  // namespace clgauge
