#include "tracking/runs/row_names.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "results/keys.h"

namespace clgauge::tracking {
namespace {

using ListPlace = std::pair<double, double>;  // in the program's list of benchmarks
using Namesakes = std::vector<const results::Row*>;

// Old files have no such indices. There a benchmark ends where an index of a repetition or an
// aggregate comes again. In the oldest, repetitions have no index either, but aggregates always follow them.
std::vector<ListPlace> PlacesInSequence(const Namesakes& rows) {
  const bool has_aggregates =
      std::ranges::any_of(rows, [](const results::Row* row) { return !row->aggregate.empty(); });
  std::vector<ListPlace> places;
  std::set<std::string> seen;
  double benchmark = 0;
  for (const results::Row* row : rows) {
    const std::string mark = row->aggregate.empty() ? row->fields.Text("repetition_index") : row->aggregate;
    const bool is_bare_repetition = has_aggregates && mark.empty();
    if (row->outcome == results::Outcome::kTimed || !mark.empty()) {
      if (is_bare_repetition ? !seen.empty() : seen.contains(mark)) {
        ++benchmark;
        seen.clear();
      }
      if (!is_bare_repetition) seen.insert(mark);
    }
    places.emplace_back(benchmark, 0);
  }
  return places;
}

std::vector<ListPlace> PlacesOf(const Namesakes& rows) {
  const results::Fields& first = rows.front()->fields;
  if (!first.Has("family_index") && !first.Has(results::row_key::kProcess)) return PlacesInSequence(rows);
  std::vector<ListPlace> places(rows.size());
  std::ranges::transform(rows, places.begin(), [](const results::Row* row) {
    return ListPlace(row->fields.Number("family_index").value_or(0),
                     row->fields.Number("per_family_instance_index").value_or(0));
  });
  return places;
}

}  // namespace

std::vector<std::string> UniqueNames(const results::Document& document, const Rules& rules) {
  std::map<std::pair<std::string_view, double>, Namesakes> namesakes;  // by name and process
  for (const results::Row& row : document.rows)
    namesakes[{row.name, row.fields.Number(results::row_key::kProcess).value_or(0)}].push_back(&row);
  std::vector<std::string> names(document.rows.size());
  for (const auto& [key, rows] : namesakes) {
    std::string name = rules.PresentName(rows.front()->name);
    // A result that has both names is of a revision in which they are two benchmarks.
    if (name != key.first && namesakes.contains({name, key.second})) name = key.first;
    // The indices shift under a filter, and from one commit to the next, but their order holds.
    const std::vector<ListPlace> places = PlacesOf(rows);
    std::vector<ListPlace> order = places;
    std::ranges::sort(order);
    order.erase(std::ranges::unique(order).begin(), order.end());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto rank = std::ranges::lower_bound(order, places[i]) - order.begin() + 1;
      names[static_cast<std::size_t>(rows[i] - document.rows.data())] =
          rank == 1 ? name : fmt::format("{} #{}", name, rank);
    }
  }
  return names;
}

}  // namespace clgauge::tracking
