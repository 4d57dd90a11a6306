#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

// A Google Benchmark result, clgauge's own or any other project's. docs/results.md describes the file.
namespace clgauge::results {

// The scalar members of a JSON object, in the order of their keys. Set() and Erase() invalidate iterators.
class Fields {
 public:
  using Value = std::variant<double, bool, std::string>;
  using Members = std::vector<std::pair<std::string, Value>>;

  Fields() = default;
  explicit Fields(Members members);  // in any order; of two with one key, the first is kept

  void Set(std::string_view key, Value value);
  void Erase(std::string_view key);
  void Merge(const Fields& other);  // `other` wins

  bool Has(std::string_view key) const { return Find(key) != end(); }
  std::optional<double> Number(std::string_view key) const;  // nothing unless it is a finite number
  std::string Text(std::string_view key) const;              // any value as text; empty if absent

  Members::const_iterator begin() const { return members_.begin(); }
  Members::const_iterator end() const { return members_.end(); }

  bool operator==(const Fields&) const = default;

 private:
  Members::const_iterator Find(std::string_view key) const;

  Members members_;  // not a tree: a store holds millions, and a node for each would dominate its loading
};

enum class Outcome { kTimed, kFailed, kSkipped };

// One repetition of a benchmark, or one aggregate of its repetitions.
struct Row {
  std::string name;       // the benchmark's, without an aggregate's suffix
  std::string aggregate;  // "mean", "median", "stddev", "cv", "BigO"...; empty for a repetition
  Outcome outcome = Outcome::kTimed;
  std::string message;  // why it failed or was skipped
  // Of one iteration. For an aggregate in percent, such as "cv", the fraction itself.
  double real_seconds = 0;
  double cpu_seconds = 0;
  std::string time_unit = "ns";  // in which the file gives those times
  Fields fields;                 // all else: iterations, counters, labels (keys.h)

  bool IsTimedRepetition() const { return outcome == Outcome::kTimed && aggregate.empty(); }
  bool operator==(const Row&) const = default;
};

// What a family's rows say, or a profile, in plain words.
struct Finding {
  std::string family;
  std::string question;
  std::string text;
  std::string id;                 // of a profile's finding
  std::optional<double> seconds;  // that it costs

  bool operator==(const Finding&) const = default;
};

// One of the techniques that gain most on a device.
struct Lesson {
  std::string family;
  double gain = 1;
  std::string advice;
  std::string evidence;  // the rows that show it, and the code to read

  bool operator==(const Lesson&) const = default;
};

struct Document {
  Fields context;
  std::vector<Row> rows;
  std::vector<Finding> findings;
  std::vector<Lesson> lessons;  // the largest first

  bool operator==(const Document&) const = default;
};

// Nothing for a unit other than ns, us, ms and s.
std::optional<double> SecondsPerUnit(std::string_view time_unit);

}  // namespace clgauge::results
