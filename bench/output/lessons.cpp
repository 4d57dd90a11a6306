#include "output/lessons.h"

#include <algorithm>
#include <cctype>

#include <fmt/args.h>
#include <fmt/format.h>

#include "support/terminal.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge {
namespace {

constexpr std::size_t kMostLessons = 5;

std::string Capitalised(std::string text) {
  text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  return text;
}

std::string Text(const Figure& figure) {
  switch (figure.unit) {
    case Figure::Unit::kBytesPerSecond:
      return FormatScaled(figure.value, "B/s");
    case Figure::Unit::kFlopsPerSecond:
      return FormatScaled(figure.value, "FLOP/s");
    case Figure::Unit::kItemsPerSecond:
      return FormatScaled(figure.value, figure.items + "/s");
    case Figure::Unit::kCount:
      return fmt::format("{:.0f}", figure.value);
    case Figure::Unit::kBytes:
      return FormatBytes(figure.value);
    case Figure::Unit::kSeconds:
      return FormatSeconds(figure.value);
    case Figure::Unit::kShare:
      return FormatPercent(figure.value);
    case Figure::Unit::kSpeedup:
      return DescribeSpeedup(figure.value);
    case Figure::Unit::kNumber:
      break;
  }
  return FormatNumber(figure.value);
}

std::string Sentence(const Fact& fact) {
  fmt::dynamic_format_arg_store<fmt::format_context> figures;
  for (const auto& [name, figure] : fact.figures) figures.push_back(fmt::arg(name.c_str(), Text(figure)));
  return fmt::vformat(fact.wording, figures);
}

// The slow row, with the values in which it differs from the cure.
std::string SlowRow(const Lesson& lesson) {
  Point own;
  for (const auto& [axis, value] : lesson.slow.point) {
    if (!lesson.cure.point.Has(axis) || lesson.cure.point.At(axis) != value) own = own.With(axis, value);
  }
  return own.size() == 0 ? lesson.slow.variant : fmt::format("{} at {}", lesson.slow.variant, own.Prose());
}

std::string Sentence(const Lesson& lesson) {
  const std::string advice =
      lesson.gain >= kNoticeable ? Capitalised(lesson.advice) : "It does not pay here to " + lesson.advice;
  return fmt::format("{}: at {}, {} is {} {}.", advice, lesson.cure.point.Prose(), lesson.cure.variant,
                     DescribeSpeedup(lesson.gain), SlowRow(lesson));
}

std::string ToRead(const Lesson& lesson) {
  if (lesson.file.empty()) return fmt::format("`clgauge explain {}`", lesson.cure.family);
  return lesson.kernel.empty() ? lesson.file : lesson.kernel + " in " + lesson.file;
}

}  // namespace

std::vector<FamilyAnswer> InWords(const std::vector<FamilyFindings>& findings) {
  std::vector<FamilyAnswer> paragraphs;
  for (const FamilyFindings& found : findings) {
    std::vector<std::string> sentences;
    sentences.reserve(found.lessons.size() + found.facts.size());
    for (const Lesson& lesson : found.lessons) sentences.push_back(Sentence(lesson));
    for (const Fact& fact : found.facts) sentences.push_back(Sentence(fact));
    paragraphs.push_back({found.family, Join(sentences, " ")});
  }
  return paragraphs;
}

std::vector<results::Lesson> FirstInWords(const std::vector<Lesson>& ranked) {
  std::vector<results::Lesson> lessons;
  for (const Lesson& lesson : std::span(ranked).first(std::min(ranked.size(), kMostLessons))) {
    lessons.push_back({lesson.cure.family, lesson.gain, Capitalised(lesson.advice) + '.',
                       fmt::format("{}/{} against {}. Read {}.", lesson.cure.family, lesson.cure.variant,
                                   SlowRow(lesson), ToRead(lesson))});
  }
  return lessons;
}

std::string LargestLessons(const std::vector<Lesson>& ranked) {
  std::string text;
  for (int rank = 0; const results::Lesson& lesson : FirstInWords(ranked)) {
    const std::string lead = fmt::format("  {}. {:>13}  ", ++rank, FormatSpeedup(lesson.gain));
    text += Wrap(lesson.advice, lead);
    text += Styled(Wrap(lesson.evidence, std::string(DisplayWidth(lead), ' ')), Style::kDim);
  }
  return text;
}

}  // namespace clgauge
