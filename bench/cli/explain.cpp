#include <algorithm>
#include <array>

#include "cli/subcommands.h"
#include "families/families.h"
#include "output/diagnosis/explanation.h"
#include "support/text.h"

namespace clgauge::cli {
namespace {

constexpr const char* kIntroduction = R"(# The families

These are the [suite's](running.md) families, each with its variants from slow to fast. `tuned` is the fastest kernel that we
could write, and `tbb` is the same work in tuned C++ on all of the host's cores.

```sh
clgauge explain banks                                     # one section of this page
clgauge --benchmark_filter=^banks/ --set stride=1,16,33   # run that family, at strides of your choice
```

A family's kernels are in `kernels/`, in the files that start with its name. [Running the suite](running.md) explains the
columns of a run. This page is the output of `clgauge explain --markdown`.

| Family | Question |
|---|---|
)";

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

// Each by the two variants that it compares.
Definitions TechniquesOf(const Family& family) {
  // In the order of Devices.
  constexpr std::array kWhere{"", " (on a CPU)", " (on a GPU)",
                              " (where the device shares the host's memory)",
                              " (where the device has its own memory)"};
  Definitions techniques;
  for (const Technique& technique : family.techniques) {
    techniques.emplace_back(
        technique.cure == technique.slow ? technique.cure : technique.cure + " vs " + technique.slow,
        technique.advice + kWhere.at(static_cast<std::size_t>(technique.on)));
  }
  return techniques;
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
  std::string text = fmt::format("{}\n\n{}\nVariants\n{}\nAxes, for --set\n{}",
                                 Styled(Trim(Wrap(family.question, family.name + ": ")), Style::kBold),
                                 Wrap(family.reading), AsList(VariantsOf(family)), AsList(AxesOf(family)));
  if (!family.techniques.empty()) text += "\nAdvice that it tests\n" + AsList(TechniquesOf(family));
  return fmt::format("{}\nRun it with: clgauge --benchmark_filter=^{}/\n", text, family.name);
}

// The families' own text is written as Markdown, so it is not escaped.
std::string AsMarkdown(const Family& family) {
  std::string text = fmt::format("\n## {}\n\n**{}**\n\n{}", family.name, family.question,
                                 Wrap(family.reading, "", kAnyWidth));
  for (const auto& [heading, definitions] : {std::pair("Variant | What it does", VariantsOf(family)),
                                             {"Axis | Meaning", AxesOf(family)},
                                             {"Comparison | Advice that it tests", TechniquesOf(family)}}) {
    if (definitions.empty()) continue;
    text += fmt::format("\n| {} |\n|---|---|\n", heading);
    for (const auto& [term, meaning] : definitions) text += fmt::format("| `{}` | {} |\n", term, meaning);
  }
  return text;
}

std::string Overview(bool as_markdown) {
  if (as_markdown) {
    std::string page = kIntroduction;
    for (const Family& family : families::All())
      page += fmt::format("| [{0}](#{0}) | {1} |\n", family.name, family.question);
    for (const Family& family : families::All()) page += AsMarkdown(family);
    return page;
  }
  Definitions questions;
  for (const Family& family : families::All()) questions.emplace_back(family.name, family.question);
  return Wrap("Each family answers one question. `clgauge explain FAMILY` tells how to read it.") + '\n' +
         AsList(questions) + '\n' +
         Wrap("`clgauge explain ID` tells what a finding of diagnose or profile means: " +
              Join(output::FindingIds(), ", ") + '.');
}

std::string Explanation(const std::string& name, bool as_markdown) {
  if (name.empty()) return Overview(as_markdown);
  // A few names are of both a finding and its family.
  const std::vector<output::Section> finding = output::ExplainFinding(name);
  std::string text =
      finding.empty() ? "" : output::TextOf(finding, as_markdown ? Format::kMarkdown : Format::kTable);
  std::vector<std::string> names;
  for (const Family& family : families::All()) {
    if (family.name == name) return as_markdown ? AsMarkdown(family) : AsText(family) + text;
    names.push_back(family.name);
  }
  if (!text.empty()) return text;
  throw UsageError("there is no family or finding '{}'. The families are: {}. The findings are: {}", name,
                   Join(names, ", "), Join(output::FindingIds(), ", "));
}

}  // namespace

Subcommand Explain() {
  struct Request {
    std::string family;
    bool as_markdown = false;
  };
  const auto request = std::make_shared<Request>();
  return {.name = "explain",
          .summary = "Tells how to read a family's rows, or what a finding means",
          .options = {{"NAME", "A family, or a finding's id; without one, list them all", &request->family},
                      {"--markdown", "Write it as a page of the manual", &request->as_markdown}},
          .run = [request] {
            Print(Explanation(request->family, request->as_markdown));
            return ExitStatus::kSuccess;
          }};
}

}  // namespace clgauge::cli
