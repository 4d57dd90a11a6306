#include "results/read.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <set>

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include "results/json_text.h"
#include "results/keys.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge::results {
namespace {

[[noreturn]] void Refuse(std::string_view origin, std::string_view cause) {
  throw UsageError("{} is not a Google Benchmark result: {}", origin, cause);
}

// The members of a row's object that Row holds apart from its fields.
struct RowHeader {
  std::optional<std::string_view> name, run_name, run_type, aggregate_name, time_unit, message;
  std::optional<double> real_time, cpu_time;
  Outcome outcome = Outcome::kTimed;

  // Each returns whether the member belongs here. Counters come last in a row and can have any name, so
  // the first member with a key wins.
  bool Take(std::string_view key, std::string_view text) {
    if (key == "name") return Fill(name, text);
    if (key == "run_name") return Fill(run_name, text);
    if (key == "run_type") return Fill(run_type, text);
    if (key == "aggregate_name") return Fill(aggregate_name, text);
    if (key == "time_unit") return Fill(time_unit, text);
    return (key == "error_message" || key == "skip_message") && Fill(message, text);
  }
  bool Take(std::string_view key, double number) {
    if (key == "real_time") return Fill(real_time, std::isfinite(number) ? number : 0);
    return key == "cpu_time" && Fill(cpu_time, std::isfinite(number) ? number : 0);
  }
  bool Take(std::string_view key, bool flag) {
    if (key != "error_occurred" && key != "skipped") return false;
    if (flag && outcome != Outcome::kFailed)
      outcome = key == "skipped" ? Outcome::kSkipped : Outcome::kFailed;
    return true;
  }

  template <typename T>
  static bool Fill(std::optional<T>& member, T value) {
    if (!member) member = value;
    return true;
  }
};

// Before version 1.5, only a suffix marks an aggregate. A benchmark's own name can end in "_mean" too, so
// the suffix counts where its partners are in the file.
void RecogniseOldAggregates(std::vector<Row>& rows) {
  std::set<std::string> names;
  for (const Row& row : rows) names.insert(row.name);
  for (Row& row : rows) {
    const std::size_t split = row.name.rfind('_');
    if (split == std::string::npos || !row.aggregate.empty()) continue;
    const std::string base = row.name.substr(0, split);
    const std::string suffix = row.name.substr(split + 1);
    const bool is_statistic = suffix == "mean" || suffix == "median" || suffix == "stddev";
    if ((is_statistic && names.contains(base + "_mean") && names.contains(base + "_stddev")) ||
        ((suffix == "BigO" || suffix == "RMS") && names.contains(base + "_BigO"))) {
      row.name = base;
      row.aggregate = suffix;
    }
  }
}

// Builds the document from RapidJSON's events. Their strings lie in the parsed text, which outlives this.
class Builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
 public:
  explicit Builder(std::string_view origin) : origin_(origin) {}

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    key_ = {text, size};
    return true;
  }
  bool Null() { return InRow() && key_ == "real_time" ? Scalar(0.0) : true; }
  bool Bool(bool flag) { return Scalar(flag); }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    return Scalar(std::string_view(text, size));
  }
  bool RawNumber(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    double number = 0;
    std::from_chars(text, text + size, number);
    return Scalar(number);
  }

  bool StartObject() {
    if (places_[depth_] == Place::kCaches) return Open(Place::kCache, true);
    return Open(InList() ? Place::kElement : Place::kContext, InList() || AtTop("context"));
  }
  bool StartArray() {
    if (places_[depth_] == Place::kContext && key_ == "caches") return Open(Place::kCaches, true);
    if (AtTop("findings")) return Open(Place::kFindings, true);
    if (AtTop("lessons")) return Open(Place::kLessons, true);
    has_list_ |= AtTop("benchmarks");
    return Open(Place::kBenchmarks, AtTop("benchmarks"));
  }
  bool EndArray(rapidjson::SizeType /*elements*/) {
    --depth_;
    return true;
  }
  bool EndObject(rapidjson::SizeType /*members*/) {
    if (places_[depth_] == Place::kCache) AddCache();
    if (places_[depth_] == Place::kContext) TakeContext();
    if (InRow()) AddRow();
    if (InElementOf(Place::kFindings)) AddFinding();
    if (InElementOf(Place::kLessons)) AddLesson();
    --depth_;
    return true;
  }

  Document Finish() && {
    if (!has_list_) Refuse(origin_, "it has no list of \"benchmarks\"");
    if (has_unmarked_rows_) RecogniseOldAggregates(document_.rows);
    return std::move(document_);
  }

 private:
  enum class Place { kElsewhere, kContext, kCaches, kCache, kBenchmarks, kFindings, kLessons, kElement };

  bool AtTop(std::string_view key) const { return depth_ == 1 && key_ == key; }
  bool InList() const {
    const Place place = places_[depth_];
    return place == Place::kBenchmarks || place == Place::kFindings || place == Place::kLessons;
  }
  bool InElementOf(Place list) const {
    return places_[depth_] == Place::kElement && places_[depth_ - 1] == list;
  }
  bool InRow() const { return InElementOf(Place::kBenchmarks); }

  bool Open(Place place, bool is_there) {
    if (depth_ == kMostNesting) Refuse(origin_, fmt::format("it nests deeper than {} levels", kMostNesting));
    places_[++depth_] = is_there ? place : Place::kElsewhere;
    return true;
  }

  template <typename T>
  bool Scalar(T value) {
    const Place place = places_[depth_];
    const bool is_member = place == Place::kContext || place == Place::kCache || place == Place::kElement;
    if (!is_member || (InRow() && header_.Take(key_, value))) return true;
    using Held = std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>;
    (place == Place::kCache ? cache_members_ : members_).emplace_back(key_, Held(value));
    return true;
  }

  Fields TakeFields() {
    Fields::Members next;
    next.reserve(members_.size());  // rows resemble each other
    return Fields(std::exchange(members_, std::move(next)));
  }

  void AddCache() {
    const Fields cache(std::exchange(cache_members_, {}));
    const std::string type = cache.Text("type");
    caches_.push_back(fmt::format("L{}{} {:.0f} KiB", cache.Text("level"),
                                  type == "Unified" ? "" : Lowercase(type.substr(0, 1)),
                                  cache.Number("size").value_or(0) / 1024));
  }

  // The caches are all that a plain result says about its CPU's model.
  void TakeContext() {
    document_.context = TakeFields();
    if (!caches_.empty()) document_.context.Set(context_key::kCpuCaches, Join(caches_, ", "));
  }

  void AddFinding() {
    const Fields fields = TakeFields();
    document_.findings.push_back({fields.Text("family"), fields.Text("question"), fields.Text("text"),
                                  fields.Text("id"), fields.Number("seconds")});
  }

  void AddLesson() {
    const Fields fields = TakeFields();
    document_.lessons.push_back({fields.Text("family"), fields.Number("gain").value_or(1),
                                 fields.Text("advice"), fields.Text("evidence")});
  }

  void AddRow() {
    const RowHeader header = std::exchange(header_, {});
    if (!header.name) Refuse(origin_, fmt::format("row {} has no name", document_.rows.size() + 1));
    Row row{.name = std::string(header.aggregate_name && header.run_name ? *header.run_name : *header.name),
            .aggregate = std::string(header.aggregate_name.value_or("")),
            .outcome = header.outcome,
            .message = std::string(header.message.value_or("")),
            .time_unit = std::string(header.time_unit.value_or("ns")),
            .fields = TakeFields()};
    if (!header.run_name && !row.aggregate.empty() && row.name.ends_with('_' + row.aggregate)) {
      row.name.resize(row.name.size() - row.aggregate.size() - 1);
    }
    has_unmarked_rows_ |= !header.aggregate_name && header.run_type != "iteration";
    SetTimes(row, header);
    document_.rows.push_back(std::move(row));
  }

  void SetTimes(Row& row, const RowHeader& header) const {
    const bool is_complexity = row.fields.Has("big_o") || row.fields.Has("rms");
    if (row.IsTimedRepetition() && !is_complexity && !header.real_time) {
      Refuse(origin_, fmt::format("row '{}' has no real_time", OneLine(row.name)));
    }
    std::optional<double> unit = SecondsPerUnit(row.time_unit);
    if (!unit) {
      Refuse(origin_,
             fmt::format("row '{}' has the time unit '{}'", OneLine(row.name), OneLine(row.time_unit)));
    }
    if (!row.aggregate.empty() && row.fields.Text("aggregate_unit") == "percentage") unit = 1;
    row.real_seconds = header.real_time.value_or(0) * *unit;
    row.cpu_seconds = header.cpu_time.value_or(0) * *unit;
  }

  std::string_view origin_;
  Document document_;
  std::array<Place, kMostNesting + 1> places_{};
  int depth_ = 0;
  std::string_view key_;
  RowHeader header_;
  Fields::Members members_;
  Fields::Members cache_members_;
  std::vector<std::string> caches_;
  bool has_list_ = false;
  bool has_unmarked_rows_ = false;
};

// The document, or else why `text` is no JSON.
std::variant<Document, rapidjson::ParseResult> TryParse(std::string text, std::string_view origin) {
  // Numbers come as text because RapidJSON's own conversion is either inexact or slow.
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNanAndInfFlag |
                              rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseTrailingCommasFlag |
                              rapidjson::kParseCommentsFlag;
  Builder builder(origin);
  rapidjson::InsituStringStream stream(text.data());
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, builder);
  if (result.IsError()) return result;
  return std::move(builder).Finish();
}

[[noreturn]] void RefuseSyntax(std::string_view text, rapidjson::ParseResult error, std::string_view origin) {
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) Refuse(origin, "it is empty");
  if (text[start] != '{') {
    const bool is_csv = text.find("name,iterations,") != std::string_view::npos ||
                        text.substr(start).starts_with("\"name\",");
    Refuse(origin, is_csv
                       ? "it is CSV, which says nothing of the machine or of repetitions. Run the benchmark "
                         "again with --benchmark_out_format=json"
                       : "it is not JSON. Write one with --benchmark_out=FILE --benchmark_out_format=json");
  }
  if (error.Offset() >= text.size() || text[error.Offset()] == '\0') {
    throw UsageError("{} is cut short: the run that wrote it did not finish", origin);
  }
  Refuse(origin, fmt::format("line {}: {}", std::ranges::count(text.substr(0, error.Offset()), '\n') + 1,
                             rapidjson::GetParseError_En(error.Code())));
}

void RequireKnownFormat(const Fields& context, std::string_view origin) {
  const std::string format = context.Text(context_key::kFormat);
  if (format.empty() || format == kFormatVersion) return;
  throw UsageError("{} has format {}, and this clgauge reads format {}: use a newer clgauge", origin,
                   OneLine(format), kFormatVersion);
}

// Parsing in place uses the bytes up, so a text that needs mending is fetched again.
Document Parse(const std::function<std::string()>& fetch_bytes, std::string_view origin) {
  auto parsed = TryParse(DecodeToUtf8(fetch_bytes()), origin);
  if (!std::holds_alternative<Document>(parsed)) {
    const std::string mended = MendJson(DecodeToUtf8(fetch_bytes()));
    parsed = TryParse(mended, origin);
    if (const auto* error = std::get_if<rapidjson::ParseResult>(&parsed)) {
      RefuseSyntax(mended, *error, origin);
    }
  }
  RequireKnownFormat(std::get<Document>(parsed).context, origin);
  return std::get<Document>(std::move(parsed));
}

}  // namespace

Document ParseDocument(std::string_view bytes, std::string_view origin) {
  if (bytes.size() > kMostDocumentBytes) {
    throw UsageError("{} is larger than the limit of {}", origin, FormatBytes(kMostDocumentBytes));
  }
  return Parse([bytes] { return std::string(bytes); }, origin);
}

Document ReadDocument(const std::filesystem::path& file) {
  const auto read = [&file] { return ReadFile(file, kMostDocumentBytes); };
  return IsStream(file) ? ParseDocument(read(), file.string()) : Parse(read, file.string());
}

}  // namespace clgauge::results
