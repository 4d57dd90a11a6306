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

Names NamesIn(const WorkloadProblem& problem, const Arrays* inputs) {
  Names names{.numbers = problem.params, .seed = problem.seed};
  for (const WorkloadBuffer& buffer : problem.buffers) {
    if (!buffer.is_filled()) continue;
    const HostArray contents = inputs != nullptr ? inputs->At(buffer.name) : HostArray();
    for (const auto& [name, field] : buffer.type.fields) {
      names.buffers.emplace(FieldLabel(buffer.name, name), Numbers(contents, buffer.type.bytes, field));
    }
  }
  return names;
}

}  // namespace clgauge
