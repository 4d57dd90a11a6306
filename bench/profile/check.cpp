#include "profile/check.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "description/verify/comparison.h"
#include "model/check.h"
#include "opencl/api.h"

namespace clgauge::profile {
namespace {

struct Layout {
  std::size_t element_bytes = 1;
  std::vector<Field> fields{{{NumberType::Kind::kUnsigned, 1}}};
};

// Bytes, where the type is not known.
Layout LayoutOf(const contract::Parameter& parameter, const layer::MemoryRecord& shape) {
  if (shape.width == 0) {
    return parameter.element_bytes == 0 || parameter.fields.empty()
               ? Layout()
               : Layout{parameter.element_bytes, parameter.fields};
  }
  if (shape.channel_type != CL_FLOAT && shape.channel_type != CL_HALF_FLOAT) return {};
  const std::size_t bytes = shape.channel_type == CL_FLOAT ? 4 : 2;
  return {bytes, {{{NumberType::Kind::kFloating, bytes}}}};
}

HostArray ArrayOf(const std::string& bytes) {
  HostArray array(bytes.size());
  std::ranges::copy(std::as_bytes(std::span(bytes)), array.bytes().begin());
  return array;
}

// Empty if the numbers agree.
std::string Differences(const std::string& label, const Numbers& wanted, const Numbers& got,
                        bool admits_rounding) try {
  const double tolerance = admits_rounding ? ToleranceOfRewrites(wanted.type()) : 0;
  Comparison{.label = label,
             .wanted = wanted,
             .count = wanted.size(),
             .relative_tolerance = tolerance,
             .absolute_tolerance = tolerance > 0 ? tolerance * TypicalMagnitude(wanted) : 0}
      .Require(got, Reduction::kNone);
  for (std::size_t i = 0; !admits_rounding && i < wanted.size(); ++i) {
    if (!std::ranges::equal(wanted.BytesAt(i), got.BytesAt(i)))
      return fmt::format("{}[{}] has other bits", label, i);
  }
  return "";
} catch (const WrongResult& wrong) {
  // Its advice is for descriptions.
  const std::string_view message = wrong.what();
  const std::size_t begin = message.find(label + '[');
  return std::string(message.substr(begin, message.find(';', begin) - begin));
}

std::string Differences(const contract::Parameter& parameter, const layer::CheckRecord::Result& result,
                        const std::string& other, bool admits_rounding) {
  if (other.empty()) return "";
  const Layout layout = LayoutOf(parameter, result.shape);
  const HostArray wanted = ArrayOf(result.original);
  const HostArray got = ArrayOf(other);
  for (const Field& field : layout.fields) {
    const std::string label = layout.fields.size() == 1
                                  ? parameter.name
                                  : fmt::format("{}.(byte {})", parameter.name, field.offset);
    std::string found = Differences(label, {wanted, layout.element_bytes, field},
                                    {got, layout.element_bytes, field}, admits_rounding);
    if (!found.empty()) return found;
  }
  return "";
}

}  // namespace

Verdict Judge(const layer::CheckRecord& record, const contract::Contract& contract) {
  Verdict verdict;
  const auto note = [&](std::string& first, const std::string& found) {
    if (first.empty() && !found.empty()) first = fmt::format("in launch {}, {}", record.launch, found);
    return !found.empty();
  };
  const bool is_exact = contract.tiers.at(record.tier).terms.permission == contract::Permission::kNone;
  for (const layer::CheckRecord::Result& result : record.results) {
    const contract::Parameter& parameter = contract.parameters.at(result.argument);
    if (note(verdict.variation, Differences(parameter, result, result.repeated, true))) continue;
    note(verdict.difference,
         Differences(parameter, result, result.tuned, !is_exact || !result.repeated.empty()));
  }
  return verdict;
}

}  // namespace clgauge::profile
