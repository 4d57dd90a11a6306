#include "model/selection.h"

#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include "support/text.h"

namespace clgauge {
namespace {

template <typename Predicate>
Point Project(const Family& family, const Point& point, Predicate keeps) {
  Point kept;
  for (const Axis& axis : family.axes) {
    if (keeps(axis)) kept = kept.With(axis.name, point.At(axis.name));
  }
  return kept;
}

Point ProblemPoint(const PlannedRow& row) {
  return Project(*row.family, row.point, [](const Axis& axis) { return !axis.method_only; });
}

// Google Benchmark's rules: POSIX extended syntax, a match anywhere, and a leading '-' to invert.
class Filter {
 public:
  explicit Filter(const std::string& text) try
      : inverted_(text.starts_with('-')),
        pattern_(text.empty() || text == "all" ? "." : text.substr(inverted_ ? 1 : 0), std::regex::extended) {
  } catch (const std::regex_error& error) {
    throw UsageError("--benchmark_filter '{}' is no regular expression: {}", text, error.what());
  }

  bool Admits(const std::string& name) const { return std::regex_search(name, pattern_) != inverted_; }

 private:
  bool inverted_;
  std::regex pattern_;
};

// The values that the settings give one family. One that it cannot take is an error only if the family is
// selected, which depends on its rows' names; so it is kept as a word until then.
struct FamilySettings {
  FamilySettings(const Family& family, const AxisSettings& settings) {
    for (const Axis& axis : family.axes) {
      if (!settings.contains(axis.name)) continue;
      Sweep& sweep = sweeps.emplace_back(Sweep{.axis = axis.name});
      for (const std::string& text : settings.at(axis.name)) {
        try {
          sweep.values.push_back(axis.Parse(text));
        } catch (const UsageError& error) {
          complaint = fmt::format("--set: in {}, {}", family.name, error.what());
          sweep.values.emplace_back(text);
        }
      }
    }
  }

  Points Apply(const Point& original) const {
    Points points;
    for (const Point& change : Grid(sweeps)) {
      Point& point = points.emplace_back(original);
      for (const Sweep& sweep : sweeps) point = point.With(sweep.axis, change.At(sweep.axis));
    }
    return points;
  }

  std::vector<Sweep> sweeps;
  std::string complaint;
};

// Problems in the order of their axes' values; within one, the baseline, then the variants in turn.
std::vector<double> SortKey(const PlannedRow& row) {
  std::vector<double> key;
  const auto add_axes = [&](bool method_only) {
    for (const Axis& axis : row.family->axes) {
      if (axis.method_only != method_only || !row.point.Has(axis.name)) continue;
      const AxisValue& value = row.point.At(axis.name);
      const auto place = std::ranges::find(axis.words, value.Text()) - axis.words.begin();
      key.push_back(value.is_word() ? static_cast<double>(place) : value.Number());
    }
  };
  add_axes(false);
  key.push_back(row.is_baseline() ? -1 : static_cast<double>(row.variant - row.family->variants.data()));
  add_axes(true);
  return key;
}

// Whether a lesson on this device compares the variant, or a ceiling comes from it.
bool IsEssential(const PlannedRow& row, const Device& device) {
  const std::string& variant = row.variant->name;
  const auto compares = [&](const Technique& technique) {
    return technique.AppliesTo(device) &&
           ((technique.cure == variant && row.point.Agrees(technique.where)) ||
            (technique.slow == variant && row.point.Agrees(technique.slow_where.value_or(technique.where))));
  };
  return std::ranges::any_of(row.family->techniques, compares) ||
         ((variant == "tuned" || row.is_baseline()) && row.DescribeProblem(device).work.sets_ceiling);
}

std::vector<PlannedRow> PlanFamily(const Family& family, const Device& device, const AxisSettings& settings,
                                   const Filter& filter, const Selection& selection) {
  const FamilySettings own(family, settings);
  const DefaultPoints defaults = family.points(device);
  std::vector<PlannedRow> rows;
  std::set<std::string> names;
  for (const Point& original : selection.quick ? defaults.key : Union({defaults.key, defaults.further})) {
    for (const Variant& variant : family.variants) {
      if (variant.covers && !variant.covers(original, device)) continue;
      // A filter says itself which variants are wanted.
      if (selection.quick && selection.filter.empty() && !IsEssential({family, variant, original}, device))
        continue;
      for (const Point& point : own.Apply(original)) {
        PlannedRow row(family, variant, point);
        row.has_default_point = point == original;
        if (names.insert(row.name).second && filter.Admits(row.name)) rows.push_back(std::move(row));
      }
    }
  }
  if (!rows.empty() && !own.complaint.empty()) throw UsageError("{}", own.complaint);
  std::ranges::stable_sort(rows, {}, SortKey);
  return rows;
}

void RequireKnownAxes(const AxisSettings& settings, const std::set<const Family*>& families) {
  std::set<std::string> known;
  for (const Family* family : families) {
    for (const Axis& axis : family->axes) known.insert(axis.name);
  }
  for (const auto& [axis, values] : settings) {
    if (known.contains(axis)) continue;
    throw UsageError("--set: the selected rows have no axis '{}'. They have: {}", axis,
                     known.empty() ? "none" : Join(std::vector(known.begin(), known.end()), ", "));
  }
}

}  // namespace

PlannedRow::PlannedRow(const Family& family, const Variant& variant, const Point& point)
    : family(&family),
      variant(&variant),
      point(Project(
          family, point,
          [&](const Axis& axis) { return std::ranges::count(variant.ignored_axes, axis.name) == 0; })),
      name(Id().Name()) {}

std::string PlannedRow::ProblemName() const { return family->name + ' ' + ProblemPoint(*this).Text(); }

Problem PlannedRow::DescribeProblem(const Device& device) const {
  return family->problem(ProblemPoint(*this), device);
}

Case PlannedRow::Describe(const Device& device) const {
  Case described{.problem = DescribeProblem(device), .method = variant->method(point, device)};
  std::vector<std::string>& files = described.method.program.files;
  if (files.empty()) files.push_back(family->name + ".cl");
  return described;
}

std::vector<PlannedRow> PlanRows(const std::vector<Family>& families, const Device& device,
                                 const Selection& selection) {
  const AxisSettings settings = ParseSettings(selection.settings);
  const Filter filter(selection.filter);
  std::vector<PlannedRow> rows;
  std::set<const Family*> selected;
  for (const Family& family : families) {
    for (PlannedRow& row : PlanFamily(family, device, settings, filter, selection)) {
      selected.insert(&family);
      rows.push_back(std::move(row));
    }
  }
  if (rows.empty()) {
    throw UsageError("no row matches --benchmark_filter '{}'. --benchmark_list_tests lists them.",
                     selection.filter);
  }
  RequireKnownAxes(settings, selected);
  return rows;
}

}  // namespace clgauge
