#include "description/buffers.h"

#include <algorithm>
#include <set>

#include <CL/cl.h>

namespace clgauge {
namespace {

// Over the kernel's launches and those of the references.
std::optional<BufferUse> UseOf(const std::string& buffer, const Plan& plan) {
  std::optional<BufferUse> merged;
  const auto merge = [&](const Schedule& schedule) {
    const auto use = schedule.uses.find(buffer);
    if (use == schedule.uses.end()) return;
    if (!merged) merged = use->second;
    merged->may_be_written |= use->second.may_be_written;
  };
  merge(plan.schedule);
  for (const PlannedCheck& check : plan.checks) merge(check.reference);
  return merged;
}

bool IsChecked(const std::string& buffer, const PlannedCheck& check) {
  return check.buffer == buffer || check.reference.final_names.at(check.entry.buffer.text) == buffer;
}

// The fields of a struct that are filled or checked. Any other stays zero, and needs no layout.
std::vector<std::string> FieldsInUse(const BufferEntry& entry, const Plan& plan) {
  const std::vector<std::string> filled = entry.fill ? entry.fill->FieldNames() : std::vector<std::string>();
  std::set<std::string> names(filled.begin(), filled.end());
  for (const PlannedCheck& check : plan.checks) {
    if (IsChecked(entry.name, check) && !check.entry.field.empty()) names.insert(check.entry.field);
  }
  return {names.begin(), names.end()};
}

ElementType TypeOf(const BufferEntry& entry, const std::optional<BufferUse>& use, const Plan& plan,
                   Evaluator& evaluator) {
  const std::vector<std::string> fields = FieldsInUse(entry, plan);
  if (entry.type) return TypeAt(entry.type->place, plan.inspector, evaluator.Substitute(*entry.type), fields);
  if (entry.width) return TypeAt(entry.place, plan.inspector, "float4", fields);
  if (!use)
    throw DescriptionError(entry.place, "no launch takes this buffer; remove it, or bind it in 'args'");
  if (use->parameter.type == "void")
    throw DescriptionError(entry.place, "it is a void pointer; add type = \"float\"");
  return TypeAt(entry.place, plan.inspector, use->parameter.type, fields);
}

ImageShape ShapeOf(const BufferEntry& entry, const ElementType& type, Evaluator& evaluator) {
  using Codes = std::map<std::string, std::uint32_t>;
  const std::map<std::size_t, std::uint32_t> orders{{1, CL_R}, {2, CL_RG}, {4, CL_RGBA}};
  const Codes plain{{"float", CL_FLOAT},           {"half", CL_HALF_FLOAT},    {"char", CL_SIGNED_INT8},
                    {"short", CL_SIGNED_INT16},    {"int", CL_SIGNED_INT32},   {"uchar", CL_UNSIGNED_INT8},
                    {"ushort", CL_UNSIGNED_INT16}, {"uint", CL_UNSIGNED_INT32}};
  const Codes normalized{{"char", CL_SNORM_INT8},
                         {"short", CL_SNORM_INT16},
                         {"uchar", CL_UNORM_INT8},
                         {"ushort", CL_UNORM_INT16}};
  const Codes& channels = entry.normalized ? normalized : plain;
  const Field pixel = FieldAt(entry.place, type, "");
  if (!orders.contains(pixel.lanes) || !channels.contains(pixel.number.Name())) {
    throw DescriptionError(
        entry.place, "a pixel is 1, 2 or 4 {}, not {}",
        entry.normalized ? "integers of 8 or 16 bits when normalized" : "numbers of up to 32 bits",
        type.name);
  }
  return {evaluator.Whole(*entry.width), evaluator.Whole(*entry.height), orders.at(pixel.lanes),
          channels.at(pixel.number.Name())};
}

Buffer::Fill FillFrom(const BufferEntry& entry, const ElementType& type, const Names& names) {
  std::vector<std::pair<Field, Setting>> parts;
  for (const auto& [name, settings] : entry.fill->fields) {
    const Field field = FieldAt(entry.fill->place, type, name, settings.size());
    for (std::size_t lane = 0; lane < settings.size(); ++lane) {
      parts.emplace_back(settings.size() == 1 ? field : field.Lane(lane), settings[lane]);
      Evaluator::Proofread(settings[lane], names);
    }
  }
  return [parts, names, name = entry.name, bytes = type.bytes](const HostArray& contents) {
    for (const auto& [field, expression] : parts) {
      Evaluator::Fill(Numbers(contents, bytes, field), expression, names,
                      fmt::format("{}+{}", name, field.offset));
    }
  };
}

void TakeFile(const DataFile& file, const BufferEntry& entry, Buffer& buffer) {
  if (buffer.count != 0 && buffer.count != file.count()) {
    throw DescriptionError(entry.file->place, "the file has {} elements and the buffer {}; make them agree",
                           file.count(), buffer.count);
  }
  buffer.count = file.count();
  buffer.fill = [file](const HostArray& contents) { file.ReadInto(contents); };
}

Role RoleOf(const BufferEntry& entry, const std::optional<BufferUse>& use, const Plan& plan) {
  const bool may_be_written = use && use->may_be_written;
  const bool is_checked = std::ranges::any_of(
      plan.checks, [&](const PlannedCheck& check) { return IsChecked(entry.name, check); });
  if (entry.fill || entry.file) return may_be_written || is_checked ? Role::kInOut : Role::kInput;
  if (use && !may_be_written) {
    throw DescriptionError(entry.place,
                           "kernels only read this buffer; give it a fill, as in fill = \"rand(0, 1)\"");
  }
  return is_checked || plan.checks.empty() ? Role::kOutput : Role::kScratch;
}

}  // namespace

void AddBuffer(const BufferEntry& entry, const Description& description, Evaluator& evaluator, Plan& plan) {
  const std::optional<BufferUse> use = UseOf(entry.name, plan);
  const ElementType type = TypeOf(entry, use, plan, evaluator);
  Buffer buffer{.name = entry.name, .role = RoleOf(entry, use, plan), .element_bytes = type.bytes};
  if (entry.count) buffer.count = evaluator.Whole(*entry.count);
  if (entry.width) {
    buffer.image = ShapeOf(entry, type, evaluator);
    buffer.count = buffer.image->width * buffer.image->height;
  }
  if (entry.fill) buffer.fill = FillFrom(entry, type, plan.names);
  if (entry.file) {
    TakeFile(DataFile(description.folder / evaluator.Substitute(*entry.file), entry.file->place, type), entry,
             buffer);
  }
  if (buffer.count > kLargestIndex)
    throw DescriptionError(entry.place, "a buffer has at most {} elements", kLargestIndex);
  plan.types[entry.name] = type;
  plan.buffers.push_back(std::move(buffer));
}

}  // namespace clgauge
