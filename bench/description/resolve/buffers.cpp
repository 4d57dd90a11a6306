#include "description/resolve/buffers.h"

#include <utility>

#include "description/data_file.h"
#include "description/resolve/arguments.h"
#include "description/resolve/codes.h"
#include "description/resolve/condition.h"

namespace clgauge {
namespace {

struct UseFinder {
  void operator()(const LaunchEntry& launch) const {
    const auto [kernel, inspector] = programs.KernelOf(launch);
    const std::vector<Value> values = ValuesFor(kernel, launch, pass, names);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Parameter& parameter = kernel.parameters[i];
      const auto buffer = parameter.takes_buffer() ? BufferFor(parameter, values[i], pass) : std::nullopt;
      if (!buffer) continue;
      BufferUse& use = uses[*buffer];
      if (use.type.empty() || use.type == "void") {
        use.type = parameter.type;
        use.inspector = &inspector;
      }
      use.may_be_written |= !parameter.is_read_only;
    }
  }
  void operator()(const CallEntry& call) const {
    for (const Setting& argument : call.arguments) {
      if (pass.names.contains(argument.text)) uses[pass.Buffer(argument)].may_be_written = true;
    }
  }
  void operator()(const FillEntry& fill) const {
    BufferUse& use = uses[pass.Buffer(fill.buffer)];
    use.may_be_written = true;
    for (const std::string& field : fill.value.FieldNames()) use.fields.insert(field);
  }
  void operator()(const CopyEntry& copy) const {
    uses[pass.Buffer(copy.to)].may_be_written = true;
    uses.try_emplace(pass.Buffer(copy.from));
    copies.emplace(pass.Buffer(copy.from), pass.Buffer(copy.to));
  }
  void operator()(const TransferEntry& transfer) const { uses.try_emplace(pass.Buffer(transfer.buffer)); }
  void operator()(std::monostate /*none*/) const {}

  const Pass& pass;
  const Names& names;
  Programs& programs;
  BufferUses& uses;
  std::set<std::pair<std::string, std::string>>& copies;
};

void ShareType(BufferUse& one, BufferUse& other) {
  BufferUse& untyped = one.type.empty() ? one : other;
  const BufferUse& typed = one.type.empty() ? other : one;
  if (!untyped.type.empty()) return;
  untyped.type = typed.type;
  untyped.inspector = typed.inspector;
}

ElementType TypeOf(const BufferEntry& entry, const BufferUse& use, Evaluator& evaluator, Programs& programs) {
  // Of a struct, only the fields that the description names need a name.
  std::set<std::string> fields = use.fields;
  for (const std::string& field : entry.fill.value_or(Value()).FieldNames()) fields.insert(field);
  std::string name = entry.width ? "float4" : use.type;
  if (entry.type) name = evaluator.Substitute(*entry.type);
  if (name.empty() || name == "void") {
    throw DescriptionError(entry.place,
                           "no kernel's pointer gives it a type; add one, as in type = \"float\"");
  }
  const Inspector& inspector = use.inspector != nullptr ? *use.inspector : programs.Named({});
  return inspector.TypeAt(entry.type ? entry.type->place : entry.place, name, {fields.begin(), fields.end()});
}

ImageShape ShapeOf(const BufferEntry& entry, const ElementType& type, Evaluator& evaluator) {
  const Codes& channels = entry.normalized ? kNormalizedChannelTypes : kChannelTypes;
  const Field pixel = FieldAt(entry.place, type, "");
  const std::string order =
      entry.channels ? entry.channels->text : std::string("rgba").substr(0, pixel.lanes);
  const bool has_order = kChannelOrders.contains(order) && order.size() == pixel.lanes;
  if (entry.channels && !has_order) {
    throw DescriptionError(entry.channels->place, "give a letter for each number of {}, as in \"bgra\"",
                           type.name);
  }
  if (!has_order || !channels.contains(pixel.number.Name())) {
    throw DescriptionError(
        entry.place, "a pixel is 1, 2 or 4 {}, not {}",
        entry.normalized ? "integers of 8 or 16 bits when normalized" : "numbers of up to 32 bits",
        type.name);
  }
  return {evaluator.Whole(*entry.width),
          evaluator.Whole(*entry.height),
          kChannelOrders.at(order),
          channels.at(pixel.number.Name()),
          entry.depth ? evaluator.Whole(*entry.depth) : 0,
          entry.layers ? evaluator.Whole(*entry.layers) : 0};
}

std::vector<FieldFill> FillsOf(const Value& fill, const ElementType& type, const Names& names) {
  std::vector<FieldFill> fills;
  if (fill.IsZero()) return fills;
  for (const auto& [name, settings] : fill.fields) {
    const Field field = FieldAt(fill.place, type, name, settings.size());
    for (std::size_t lane = 0; lane < settings.size(); ++lane) {
      fills.push_back({settings.size() == 1 ? field : field.Lane(lane), settings[lane]});
      Evaluator::Validate(settings[lane], names);
    }
  }
  return fills;
}

void TakeFile(const FileContents& contents, WorkloadBuffer& buffer) {
  const std::size_t count = DataFile(contents, buffer.type).count();
  if (buffer.count != 0 && buffer.count != count) {
    throw DescriptionError(contents.place, "the file has {} elements and the buffer {}; make them agree",
                           count, buffer.count);
  }
  buffer.count = count;
  buffer.contents = contents;
}

void PlaceWithin(const WorkloadBuffer& parent, const BufferEntry& entry, Evaluator& evaluator,
                 WorkloadBuffer& part) {
  const std::size_t offset = entry.byte_offset ? static_cast<std::size_t>(evaluator.EvaluateAs(
                                                     *entry.byte_offset, {NumberType::Kind::kUnsigned, 8}))
                                               : 0;
  if (offset > parent.bytes() || part.bytes() > parent.bytes() - offset) {
    throw DescriptionError(entry.place, "its {} bytes from byte {} on do not fit in the {} of {}",
                           part.bytes(), offset, parent.bytes(), parent.name);
  }
  part.view = {parent.name, offset};
  part.role = parent.role;
}

Role RoleOf(const BufferEntry& entry, const BufferUse& use, const Description& description) {
  if (entry.fill || entry.file) return use.may_be_written || use.is_checked ? Role::kInOut : Role::kInput;
  if (!use.type.empty() && !use.may_be_written && !entry.within) {
    throw DescriptionError(entry.place,
                           "kernels only read this buffer; give it a fill, as in fill = \"rand(0, 1)\"");
  }
  return use.is_checked || description.checks.empty() ? Role::kOutput : Role::kScratch;
}

}  // namespace

BufferNames AddUses(const std::vector<RunEntry>& runs, const Description& description, Evaluator& evaluator,
                    Programs& programs, BufferUses& uses) {
  std::set<std::pair<std::string, std::string>> copies;
  BufferNames names = Unroll(runs, description, OwnNames(description), evaluator, [&](const Pass& pass) {
    if (pass.steps_back == 0) {
      return std::visit(UseFinder{pass, evaluator.names(), programs, uses, copies}, pass.run.action);
    }
    const Condition condition = ParseCondition(pass.run.condition.value());
    BufferUse& use = uses[pass.Buffer(condition.buffer)];
    if (!condition.field.empty()) use.fields.insert(condition.field);
  });
  for (const auto& [from, to] : copies) ShareType(uses.at(from), uses.at(to));
  for (const BufferEntry& part : description.buffers) {
    if (!part.within || !uses.contains(part.name)) continue;
    BufferUse& parent = uses[part.within->text];
    parent.may_be_written |= uses.at(part.name).may_be_written;
    ShareType(parent, uses.at(part.name));
  }
  return names;
}

WorkloadBuffer ResolveBuffer(const BufferEntry& entry, const BufferUse& use, const Description& description,
                             const std::vector<WorkloadBuffer>& earlier, Evaluator& evaluator,
                             Programs& programs) {
  WorkloadBuffer buffer{.name = entry.name,
                        .role = RoleOf(entry, use, description),
                        .type = TypeOf(entry, use, evaluator, programs)};
  if (entry.count) buffer.count = evaluator.Whole(*entry.count);
  if (entry.width) {
    buffer.image = ShapeOf(entry, buffer.type, evaluator);
    // Each size may be huge, so the product is not taken in integers.
    const double pixels = static_cast<double>(buffer.image->width) *
                          static_cast<double>(buffer.image->height) *
                          static_cast<double>(buffer.image->slices());
    buffer.count = static_cast<std::size_t>(std::min(pixels, static_cast<double>(kLargestExact)));
  }
  if (entry.fill) buffer.contents = FillsOf(*entry.fill, buffer.type, evaluator.names());
  if (entry.file) TakeFile(evaluator.DataPath(description, *entry.file), buffer);
  if (buffer.count > kLargestIndex) {
    throw DescriptionError(entry.place, "a buffer has at most {} elements", kLargestIndex);
  }
  if (entry.within) {
    const WorkloadBuffer* parent = FindBuffer(earlier, entry.within->text);
    if (parent == nullptr) throw DescriptionError(entry.within->place, "no launch takes this buffer");
    PlaceWithin(*parent, entry, evaluator, buffer);
  }
  return buffer;
}

}  // namespace clgauge
