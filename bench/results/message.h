#pragma once

#include <string>
#include <string_view>

#include "results/document.h"

namespace clgauge::results {

// What a worker tells the process that started it, one to a line.
struct Message {
  enum class Kind : char {
    kDevice = 'v',   // text: the index of one of the devices that "all" means
    kPlan = 'p',     // document: the context; each selected row, with no time; each family's question
    kBegin = 'b',    // text: the row or ceiling that answers for what happens from now on
    kRows = 'r',     // document: repetitions or aggregates of one row
    kCeiling = 'c',  // text: its name. document: the row that measured it, which was not selected
    kDoubt = 'w',    // text: why the timings may be off
    kRefusal = 'x',  // text: a UsageError's message
    kDone = 'd',
  };

  Kind kind = Kind::kDone;
  std::string text;
  Document document;

  static Message Parse(std::string_view line);

  // Writes it to the pipe of a ReportingChild.
  void Send() const;
};

// In a planned row: rows with the same value share a problem, and are shown together.
inline constexpr std::string_view kGroupKey = "group";

}  // namespace clgauge::results
