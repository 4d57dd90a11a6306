#include "description/verify/inputs.h"

#include <fmt/format.h>

#include "description/data_file.h"
#include "description/wording.h"

namespace clgauge {

Buffer BufferOf(const WorkloadBuffer& buffer, const WorkloadProblem& problem) {
  Buffer described{.name = buffer.name,
                   .role = buffer.role,
                   .element_bytes = buffer.type.bytes,
                   .count = buffer.count,
                   .image = buffer.image,
                   .view = buffer.view};
  if (const auto* file = std::get_if<FileContents>(&buffer.contents)) {
    described.fill = [file = *file, type = buffer.type](const HostArray& contents) {
      DataFile(file, type).ReadInto(contents);
    };
  } else if (const auto* fills = std::get_if<std::vector<FieldFill>>(&buffer.contents)) {
    // A buffer that stands in for another, in another size, draws the same numbers.
    described.fill =
        [fills = *fills, stream = buffer.name.substr(0, buffer.name.find('\'')), bytes = buffer.type.bytes,
         names = Names{.numbers = problem.params, .seed = problem.seed}](const HostArray& contents) {
          for (const auto& [field, expression] : fills) {
            Evaluator::Fill(Numbers(contents, bytes, field), expression, names,
                            fmt::format("{}+{}", stream, field.offset));
          }
        };
  }
  return described;
}

std::optional<HostArray> FirstContents(const WorkloadBuffer& buffer, const Arrays& inputs) {
  if (!buffer.is_filled()) return std::nullopt;
  if (!buffer.view) return inputs.At(buffer.name);
  return inputs.At(buffer.view->parent).Slice(buffer.view->byte_offset, buffer.bytes());
}

Names NamesIn(const WorkloadProblem& problem, const Arrays* inputs) {
  Names names{.numbers = problem.params, .seed = problem.seed};
  for (const WorkloadBuffer& buffer : problem.buffers) {
    const auto contents = inputs != nullptr ? FirstContents(buffer, *inputs) : std::nullopt;
    if (!buffer.is_filled()) continue;
    for (const auto& [name, field] : buffer.type.fields) {
      names.buffers.emplace(FieldLabel(buffer.name, name),
                            Numbers(contents.value_or(HostArray()), buffer.type.bytes, field));
    }
  }
  return names;
}

}  // namespace clgauge
