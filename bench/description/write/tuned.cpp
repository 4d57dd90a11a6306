#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "description/evaluator.h"
#include "description/resolve.h"
#include "description/write/folder.h"
#include "description/writer.h"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

bool IsPrivate(const fs::path& file) {
  std::error_code absent;
  return (fs::status(file, absent).permissions() & fs::perms::others_read) == fs::perms::none;
}

class TunedWriter {
 public:
  TunedWriter(const Description& description, const Point& at, const Workload& as_written,
              const Workload& with_knobs)
      : description_(description),
        as_written_(as_written),
        evaluator_(NamesAt(description, at)),
        root_(TomlTree::Parse(description.text)) {
    root_.Remove("variant");
    PinAxes(at);
    WritePrograms(with_knobs);
    WriteBuffers();
    WriteChecks();
    WriteTuned(at);
    folder_.texts[description.file.filename()] = root_.Document();
    folder_.is_private =
        IsPrivate(description.file) || std::ranges::any_of(InputFiles(as_written), IsPrivate);
  }

  DescriptionFolder Take() && { return std::move(folder_); }

 private:
  void PinAxes(const Point& at) {
    for (const Param& param : description_.params) {
      if (!param.is_axis) continue;
      const AxisValue& value = at.At(param.name);
      TomlTree pinned = TomlTree::Text(param.TextOf(value));
      if (!value.is_word()) {
        const double number = value.Number();
        const bool is_whole = !param.is_floating && number == std::floor(number);
        pinned = is_whole ? TomlTree::Whole(static_cast<std::int64_t>(number)) : TomlTree::Real(number);
      }
      // A text that is in no list would be a formula.
      root_[param.is_knob ? "tune" : "params"].Set(
          param.name, param.is_knob || value.is_word() ? TomlTree::List({pinned}) : pinned);
    }
  }

  // A knob may choose among files, so those of both workloads go along.
  void WritePrograms(const Workload& with_knobs) {
    std::vector<const Procedure*> procedures{&as_written_.procedure, &with_knobs.procedure};
    for (const WorkloadCheck& check : as_written_.problem.checks) {
      if (const auto* reference = std::get_if<Procedure>(&check.wanted)) procedures.push_back(reference);
    }
    std::ranges::reverse(procedures);  // the first values have the last word
    root_.Remove("programs");
    for (const Procedure* procedure : procedures) {
      AddProgram(procedure->program, "", root_, folder_, &description_.variants.front().program);
      for (const auto& [name, program] : procedure->other_programs) {
        AddProgram(program, fs::path("programs") / name, root_["programs"][name], folder_,
                   &description_.programs.at(name));
      }
    }
  }

  void WriteBuffers() {
    const std::vector<WorkloadBuffer> buffers = as_written_.AllBuffers();
    for (const BufferEntry& entry : description_.buffers) {
      const WorkloadBuffer* buffer = FindBuffer(buffers, entry.name);
      if (buffer == nullptr) {
        root_["buffers"].Remove(entry.name);
        continue;
      }
      if (entry.file) AddDataFile(*entry.file, root_["buffers"][entry.name]);
    }
  }

  void AddDataFile(const Setting& file, TomlTree& table) {
    const fs::path given = evaluator_.Substitute(file);
    fs::path name = given;
    if (given.is_absolute() || std::count(given.begin(), given.end(), "..") > 0) {
      name = fmt::format("data/{}-{}", folder_.copies.size() + 1, given.filename().string());
      table.Set("file", TomlTree::Verbatim(name));
    }
    folder_.copies[name.lexically_normal()] = {description_.folder / given};
  }

  void WriteChecks() {
    if (description_.checks.empty()) return;
    std::size_t index = 0;
    for (TomlTree* table : root_["check"].Elements()) {
      const CheckEntry& entry = description_.checks.at(index);
      if (entry.file) AddDataFile(*entry.file, *table);
      index += (*table)["buffer"].Elements().size();
    }
  }

  void WriteTuned(const Point& at) {
    TomlTree tuned;
    tuned.Set("contracts", TomlTree::Text("."));
    for (const Param& param : description_.params) {
      if (param.is_knob && !param.is_axis)
        tuned["knobs"].Set(param.name, TomlTree::Text(param.TextOf(at.At(param.name))));
    }
    if (tuned.Has("knobs")) {
      // A knob that --set has fixed is no axis in what is written here.
      for (const auto& [name, text] : description_.ParamsAt(at)) {
        const Param& param = *std::ranges::find(description_.params, name, &Param::name);
        if (!param.is_knob) tuned["params"].Set(name, TomlTree::Text(text));
      }
    }
    root_.Set("tuned", std::move(tuned));
  }

  const Description& description_;
  const Workload& as_written_;
  Evaluator evaluator_;
  TomlTree root_;
  DescriptionFolder folder_;
};

}  // namespace

DescriptionFolder DescribeTuned(const Description& description, const Point& at, const Workload& as_written,
                                const Workload& with_knobs) {
  return TunedWriter(description, at, as_written, with_knobs).Take();
}

}  // namespace clgauge
