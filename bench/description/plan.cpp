#include "description/plan.h"

#include <algorithm>

#include "description/buffers.h"
#include "description/wording.h"
#include "support/text.h"

namespace clgauge {
namespace {

// The folder of each -I is relative to the description, as its other paths are. The compiler gets it too,
// for an #include whose name comes from a macro.
Program ProgramIn(const std::filesystem::path& folder, const std::string& options) {
  Program program{.folder = folder};
  std::vector<std::string> words = Split(options, ' ');
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::size_t start = words[i].starts_with("-I") ? 2 : 0;
    const bool is_folder = start > 0 || (i > 0 && words[i - 1] == "-I");
    if (!is_folder || words[i].size() == start || words[i][start] == '"') continue;
    program.include_folders.push_back(folder / words[i].substr(start));
    // The shortest path, since some drivers take none that has a space.
    words[i].replace(start, std::string::npos, std::filesystem::proximate(program.include_folders.back()));
  }
  program.options = Join(words, " ");
  return program;
}

Program ProgramOf(const Description& description, Evaluator& evaluator) {
  Program program = ProgramIn(description.folder, evaluator.Substitute(description.options));
  for (const Setting& source : description.sources) {
    program.files.push_back(evaluator.Substitute(source));
    const std::filesystem::path path = description.folder / program.files.back();
    if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
      throw DescriptionError(source.place, "there is no file {}; a path is relative to the description",
                             path.string());
    }
  }
  return program;
}

// About a hundred roundings of a float. Integers must be exact.
double DefaultTolerance(NumberType type) {
  if (!type.is_floating()) return 0;
  if (type.bytes == sizeof(double)) return 1e-12;
  return type.bytes == sizeof(float) ? 1e-5 : 2e-3;
}

std::size_t ExpectedCount(const PlannedCheck& check, const Plan& plan, Evaluator& evaluator) {
  const CheckEntry& entry = check.entry;
  const std::size_t in_buffer = plan.BufferNamed(check.buffer).count * check.field.lanes;
  std::size_t available = in_buffer;
  if (check.file) available = check.file->count() * check.field.lanes;
  if (!entry.reference.empty()) {
    available = plan.BufferNamed(check.reference.final_names.at(entry.buffer.text)).count * check.field.lanes;
  }
  const bool one_by_one = entry.reduction == Reduction::kNone;
  if (!entry.count) {
    if (!one_by_one || available == in_buffer) return available;
    throw DescriptionError(entry.buffer.place,
                           "it has {} numbers, but {} are expected; 'count' checks a first part", in_buffer,
                           available);
  }
  const std::size_t count = evaluator.Whole(*entry.count);
  if (entry.expect && !one_by_one) return count;
  const std::size_t most = one_by_one ? std::min(available, in_buffer) : available;
  if (count > most)
    throw DescriptionError(entry.count->place, "this comes to {}, but there are {} numbers", count, most);
  return count;
}

void CompleteCheck(PlannedCheck& check, const Plan& plan, const Description& description,
                   Evaluator& evaluator) {
  const CheckEntry& entry = check.entry;
  if (!entry.reference.empty() &&
      !check.reference.uses.contains(check.reference.final_names.at(entry.buffer.text))) {
    throw DescriptionError(entry.reference.front().place, "the reference must take {} as its output",
                           entry.buffer.text);
  }
  const ElementType& type = plan.types.at(check.buffer);
  check.field = FieldAt(entry.buffer.place, type, entry.field);
  if (entry.file) {
    const ElementType field_alone{check.field.number.Name(),
                                  check.field.number.bytes * check.field.lanes,
                                  {{"", {check.field.number, check.field.lanes}}}};
    check.file.emplace(description.folder / evaluator.Substitute(*entry.file), entry.file->place,
                       type.is_struct() ? field_alone : type);
  }
  if (entry.expect) Evaluator::Proofread(*entry.expect, plan.NamesWithBuffers(nullptr));
  check.count = ExpectedCount(check, plan, evaluator);
  check.relative_tolerance = entry.relative_tolerance ? evaluator.NonNegative(*entry.relative_tolerance)
                                                      : DefaultTolerance(check.field.number);
  if (entry.absolute_tolerance) check.absolute_tolerance = evaluator.NonNegative(*entry.absolute_tolerance);
}

// A check reads a swapped buffer by its partner's layout, so they must agree.
void RequireLikeSwaps(const Plan& plan, const std::vector<RunEntry>& runs) {
  for (const RunEntry& run : runs) {
    RequireLikeSwaps(plan, run.body);
    for (const auto& [one, other] : run.swaps) {
      if (!plan.types.contains(one.text) || !plan.types.contains(other.text)) continue;  // in no pass
      if (plan.types.at(one.text).bytes == plan.types.at(other.text).bytes) continue;
      throw DescriptionError(one.place, "{} and {} have elements of different sizes; swap like buffers",
                             one.text, other.text);
    }
  }
}

// The ceiling whose share of writes is nearest to the buffers'.
Traffic TrafficOf(const Plan& plan) {
  double read = 0;
  double written = 0;
  for (const Buffer& buffer : plan.buffers) {
    const auto use = plan.schedule.uses.find(buffer.name);
    if (use == plan.schedule.uses.end()) continue;
    if (buffer.fill) read += static_cast<double>(buffer.bytes());
    if (use->second.may_be_written) written += static_cast<double>(buffer.bytes());
  }
  const double share = written / (read + written);
  if (share < 1.0 / 6) return Traffic::kRead;
  if (share < 5.0 / 12) return Traffic::kTriad;
  return share < 3.0 / 4 ? Traffic::kCopy : Traffic::kWrite;
}

Precision PrecisionOf(const Plan& plan) {
  for (const auto& [buffer, type] : plan.types) {
    for (const auto& [name, field] : type.fields) {
      if (field.number.is_floating() && field.number.bytes == sizeof(double)) return Precision::kF64;
    }
  }
  return Precision::kF32;
}

Work WorkOf(const Description& description, const Plan& plan, Evaluator& evaluator) {
  Work work;
  if (description.bytes) work.bytes = evaluator.NonNegative(*description.bytes);
  if (description.flops) work.flops = evaluator.NonNegative(*description.flops);
  if (work.bytes > 0) work.traffic = TrafficOf(plan);
  if (work.flops > 0) work.precision = PrecisionOf(plan);
  return work;
}

}  // namespace

const Buffer& Plan::BufferNamed(const std::string& name) const {
  return *std::ranges::find(buffers, name, &Buffer::name);
}

Names Plan::NamesWithBuffers(const Arrays* inputs) const {
  Names all = names;
  for (const Buffer& buffer : buffers) {
    if (!buffer.fill) continue;
    const HostArray contents = inputs == nullptr ? HostArray() : inputs->At(buffer.name);
    for (const auto& [name, field] : types.at(buffer.name).fields) {
      all.buffers.emplace(FieldLabel(buffer.name, name), Numbers(contents, buffer.element_bytes, field));
    }
  }
  return all;
}

std::map<std::string, KernelText> Plan::TimedKernels() const {
  std::map<std::string, KernelText> kernels;
  for (const Launch& launch : schedule.launches) {
    if (!launch.timed || kernels.contains(launch.kernel)) continue;
    kernels.emplace(launch.kernel, inspector.outline().Kernel(launch.kernel));
  }
  return kernels;
}

Method Plan::AsWritten() const {
  return {.program = inspector.program(), .steps = {schedule.launches.begin(), schedule.launches.end()}};
}

Plan MakePlan(const Description& description, const Point& at, DeviceContext& context) {
  Evaluator evaluator(NamesAt(description, at));
  Plan plan{.names = evaluator.names(), .inspector = Inspector(context, ProgramOf(description, evaluator))};
  plan.schedule = MakeSchedule(description.runs, description, plan.names, plan.inspector);
  if (std::ranges::none_of(plan.schedule.launches, &Launch::timed)) {
    throw DescriptionError(description.runs.front().place,
                           "no launch is timed, so there is nothing to measure");
  }
  for (const CheckEntry& entry : description.checks) {
    PlannedCheck check{.entry = entry, .buffer = plan.schedule.final_names.at(entry.buffer.text)};
    check.reference = MakeSchedule(entry.reference, description, plan.names, plan.inspector);
    plan.checks.push_back(std::move(check));
  }
  for (const BufferEntry& entry : description.buffers) AddBuffer(entry, description, evaluator, plan);
  RequireLikeSwaps(plan, description.runs);
  for (PlannedCheck& check : plan.checks) {
    RequireLikeSwaps(plan, check.entry.reference);
    CompleteCheck(check, plan, description, evaluator);
  }
  plan.work = WorkOf(description, plan, evaluator);
  return plan;
}

}  // namespace clgauge
