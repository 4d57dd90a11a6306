#include <algorithm>

#include "cli/subcommands.h"
#include "families/families.h"
#include "support/text.h"

namespace clgauge::cli {
namespace {

using Definitions = std::vector<std::pair<std::string, std::string>>;

Definitions VariantsOf(const Family& family) {
  Definitions variants;
  for (const Variant& variant : family.variants) variants.emplace_back(variant.name, variant.summary);
  return variants;
}

Definitions AxesOf(const Family& family) {
  Definitions axes;
  for (const Axis& axis : family.axes) {
    std::string values = Join(axis.words, ", ");
    if (values.empty() && (axis.least != 1 || axis.most != kLargestIndex)) {
      values = fmt::format("{} to {}", axis.least, axis.most);
    }
    axes.emplace_back(axis.name,
                      values.empty() ? axis.meaning : fmt::format("{} ({})", axis.meaning, values));
  }
  return axes;
}

std::string AsList(const Definitions& definitions) {
  std::size_t width = 0;
  for (const auto& [term, meaning] : definitions) width = std::max(width, term.size());
  std::string text;
  for (const auto& [term, meaning] : definitions)
    text += Wrap(meaning, fmt::format("  {:<{}}  ", term, width));
  return text;
}

std::string AsText(const Family& family) {
  return fmt::format(
      "{}\n\n{}\nVariants\n{}\nAxes, for --set\n{}\nRun it with: clgauge --benchmark_filter=^{}/\n",
      Styled(Trim(Wrap(family.question, family.name + ": ")), Style::kBold), Wrap(family.reading),
      AsList(VariantsOf(family)), AsList(AxesOf(family)), family.name);
}

// The families' own text is written as Markdown, so it is not escaped.
std::string AsMarkdown(const Family& family) {
  std::string text =
      fmt::format("\n## {}\n\n**{}**\n\n{}", family.name, family.question, Wrap(family.reading));
  for (const auto& [heading, definitions] :
       {std::pair("Variant", VariantsOf(family)), {"Axis", AxesOf(family)}}) {
    text += fmt::format("\n| {} | |\n|---|---|\n", heading);
    for (const auto& [term, meaning] : definitions) text += fmt::format("| `{}` | {} |\n", term, meaning);
  }
  return text;
}

std::string Overview(bool as_markdown) {
  if (as_markdown) {
    std::string page =
        "# The families\n\nThis page is the output of `clgauge explain --markdown`; "
        "`clgauge explain FAMILY` shows one family.\n";
    for (const Family& family : families::All()) page += AsMarkdown(family);
    return page;
  }
  Definitions questions;
  for (const Family& family : families::All()) questions.emplace_back(family.name, family.question);
  return "Each family answers one question. `clgauge explain FAMILY` tells how to read it.\n\n" +
         AsList(questions);
}

std::string Explanation(const std::string& name, bool as_markdown) {
  if (name.empty()) return Overview(as_markdown);
  std::vector<std::string> names;
  for (const Family& family : families::All()) {
    if (family.name == name) return as_markdown ? AsMarkdown(family) : AsText(family);
    names.push_back(family.name);
  }
  throw UsageError("there is no family '{}'. There are: {}", name, Join(names, ", "));
}

}  // namespace

Subcommand Explain() {
  struct Request {
    std::string family;
    bool as_markdown = false;
  };
  const auto request = std::make_shared<Request>();
  return {.name = "explain",
          .summary = "Tells what a family asks, and how to read its rows",
          .options = {{"FAMILY", "Without one, list them all", &request->family},
                      {"--markdown", "Write it as a page of the manual", &request->as_markdown}},
          .run = [request] {
            Print(Explanation(request->family, request->as_markdown));
            return ExitStatus::kSuccess;
          }};
}

}  // namespace clgauge::cli
