#include "results/message.h"

#include <cstdio>

#include "results/read.h"
#include "results/write.h"
#include "support/errors.h"
#include "support/process.h"

// A line is the kind's letter, then a result document with the text in its context.
namespace clgauge::results {
namespace {

constexpr std::string_view kTextKey = "message";

}  // namespace

Message Message::Parse(std::string_view line) {
  Document document = ParseDocument(line.substr(1), "a worker's message");
  std::string text = document.context.Text(kTextKey);
  document.context.Erase(kTextKey);
  return {.kind = static_cast<Kind>(line[0]), .text = std::move(text), .document = std::move(document)};
}

void Message::Send() const {
  Document whole = document;
  whole.context.Set(kTextKey, text);
  const std::string json = ToJson(whole, JsonWriter::Layout::kOneLine);
  if (dprintf(ReportingChild::kReportDescriptor, "%c%s", static_cast<char>(kind), json.c_str()) < 0) {
    throw Error("a worker is started by clgauge itself, and needs a pipe to it");
  }
}

}  // namespace clgauge::results
