#include "description/family.h"

#include "description/case_of.h"
#include "description/resolve.h"
#include "opencl/session.h"

namespace clgauge {

Family MakeFamily(const Description& description, DeviceContext& context,
                  const std::function<void()>& planned_point) {
  const auto case_at = [description, &context](const Point& at, const std::string& variant) {
    return CaseOf(Resolve(description, at, variant, context), context);
  };
  const std::string first(kFirstVariant);
  const Points points = description.AllPoints();
  for (const Point& at : points) {
    try {
      case_at(at, first);
    } catch (const Error& error) {
      throw UsageError("{}", error.what());
    }
    planned_point();
  }
  Family family{.name = description.name,
                .points = [points](const Device&) { return DefaultPoints{.key = points}; },
                .problem = [=](const Point& at, const Device&) { return case_at(at, first).problem; }};
  for (const Param& param : description.params) {
    if (param.is_axis) family.axes.push_back({.name = param.name});
  }
  for (const std::string& name : description.VariantNames()) {
    family.variants.push_back(
        {.name = name, .method = [=](const Point& at, const Device&) { return case_at(at, name).method; }});
  }
  return family;
}

}  // namespace clgauge
