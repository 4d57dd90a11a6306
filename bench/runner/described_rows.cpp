#include "runner/described_rows.h"

#include <algorithm>
#include <iterator>

#include "support/text.h"

namespace clgauge {

std::vector<Description> ReadDescriptions(const std::vector<std::filesystem::path>& files,
                                          const std::vector<std::string>& settings) {
  std::vector<Description> descriptions;
  for (const std::filesystem::path& file : files) {
    Description description = ReadDescription(file);
    if (std::ranges::count(descriptions, description.name, &Description::name) > 0) {
      throw UsageError(
          "{}: an earlier description is called '{}' too, so their rows would be one; give it a 'name'",
          file.string(), description.name);
    }
    descriptions.push_back(std::move(description));
  }
  const auto takes = [](const Description& description, const std::string& setting) {
    return std::ranges::count(description.params, Trim(setting.substr(0, setting.find('='))), &Param::name) >
           0;
  };
  for (Description& description : descriptions) {
    std::vector<std::string> own;
    // One that no description takes is given to this one, for its message.
    std::ranges::copy_if(settings, std::back_inserter(own), [&](const std::string& setting) {
      return takes(description, setting) || std::ranges::none_of(descriptions, [&](const Description& other) {
               return takes(other, setting);
             });
    });
    description.Set(own);
  }
  return descriptions;
}

Family OutlineOf(const Description& description) {
  Family family{
      .name = description.name,
      .points = [points = description.AllPoints()](const Device&) { return DefaultPoints{.key = points}; },
      .baseline = description.Baseline().value_or("")};
  for (const Param& param : description.params) {
    if (!param.is_axis) continue;
    Axis& axis = family.axes.emplace_back(Axis{.name = param.name});
    for (const AxisValue& value : param.values) {
      if (value.is_word()) axis.words.push_back(value.Text());
    }
  }
  for (const std::string& name : description.VariantNames()) family.variants.push_back({.name = name});
  return family;
}

}  // namespace clgauge
