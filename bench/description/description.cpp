#include "description/description.h"

#include <algorithm>

#include "description/wording.h"
#include "model/element_type.h"

namespace clgauge {
namespace {

constexpr std::size_t kMostPoints = 4096;

AxisValue ParseValue(const Param& param, const std::string& text) {
  if (param.values.empty() || !param.values.front().is_word()) {
    const Axis any_number{
        .name = param.name, .least = -kLargestExact, .most = kLargestExact, .takes_fractions = true};
    return any_number.Parse(text);
  }
  if (!IsWord(text)) throw UsageError("{} is a word of letters, digits and _, not '{}'", param.name, text);
  return text;
}

}  // namespace

std::vector<std::string> Value::FieldNames() const {
  std::vector<std::string> names;
  for (const auto& [name, settings] : fields) {
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

void Description::Set(const std::vector<std::string>& assignments) {
  for (const auto& [param_name, texts] : ParseSettings(assignments)) {
    const auto param = std::ranges::find(params, param_name, &Param::name);
    if (param == params.end()) {
      throw UsageError("--set: {} has no param '{}'; it has {}", name, param_name, ListNames(params));
    }
    std::vector<AxisValue> values;
    for (const std::string& text : texts) values.push_back(ParseValue(*param, text));
    param->values = values;
    param->formula.reset();
    param->is_axis = true;
  }
}

Points Description::AllPoints() const {
  std::vector<Sweep> sweeps;
  std::size_t count = 1;
  for (const Param& param : params) {
    if (!param.is_axis) continue;
    sweeps.push_back({param.name, param.values});
    count *= param.values.size();
    if (count > kMostPoints) {
      throw DescriptionError(param.place, "the lists make more than {} combinations; shorten them",
                             kMostPoints);
    }
  }
  return Grid(sweeps);
}

}  // namespace clgauge
