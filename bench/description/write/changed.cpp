#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "description/evaluator.h"
#include "description/resolve/unroll.h"
#include "description/write/folder.h"
#include "description/writer.h"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

// One pass of an entry.
struct LaunchChange {
  const Launch* before;
  const Launch* after;
};
using LaunchChanges = std::vector<LaunchChange>;

[[noreturn]] void RefuseChange(const LaunchEntry& entry) {
  throw Error("the changed launches of {} cannot be written as one loop", entry.kernel.text);
}

// A size that differs between passes, as one of the written global sizes, divided and rounded up.
TomlTree SizeFormula(const LaunchEntry& entry, const LaunchChanges& changes, Extent Launch::*sizes,
                     std::size_t d) {
  constexpr std::size_t kMostDivisor = 256;
  const Extent& local = changes.front().after->local;
  const Settings& written = sizes == &Launch::global  ? entry.global
                            : sizes == &Launch::local ? entry.local
                                                      : entry.offset;
  for (std::size_t divisor = 1; divisor <= kMostDivisor; ++divisor) {
    for (const std::size_t multiple : {std::size_t{1}, d < local.size() ? local[d] : 1}) {
      for (std::size_t from = 0; from < written.size(); ++from) {
        const auto fits = [&](const LaunchChange& change) {
          return RoundUp(DivideUp((change.before->*sizes)[from], divisor), multiple) ==
                 (change.after->*sizes)[d];
        };
        if (!std::ranges::all_of(changes, fits)) continue;
        const std::string& size = written[from].text;
        if (divisor > 1) return TomlTree::Text(fmt::format("up(({}) / {}, {})", size, divisor, multiple));
        return TomlTree::Text(multiple > 1 ? fmt::format("up({}, {})", size, multiple) : size);
      }
    }
  }
  RefuseChange(entry);
}

void WriteSizes(const LaunchEntry& entry, const LaunchChanges& changes, TomlTree& table) {
  for (const auto& keyed :
       {std::pair("global", &Launch::global), {"local", &Launch::local}, {"offset", &Launch::offset}}) {
    const auto all = [&](const auto& holds) {
      return std::ranges::all_of(changes, [&](const LaunchChange& change) {
        return holds(change.before->*keyed.second, change.after->*keyed.second);
      });
    };
    if (all(std::equal_to<>())) continue;
    const Extent& first = changes.front().after->*keyed.second;
    if (!all([&](const Extent&, const Extent& after) { return after.size() == first.size(); }))
      RefuseChange(entry);
    std::vector<TomlTree> sizes;
    for (std::size_t d = 0; d < first.size(); ++d) {
      const bool is_constant = all([&](const Extent&, const Extent& after) { return after[d] == first[d]; });
      sizes.push_back(is_constant ? TomlTree::Whole(first[d]) : SizeFormula(entry, changes, keyed.second, d));
    }
    table.Set(keyed.first, TomlTree::OneOrList(sizes));
    if (sizes.empty()) table.Remove(keyed.first);
  }
}

void WriteLocalMemory(const LaunchEntry& entry, const LaunchChanges& changes, const Procedure& procedure,
                      TomlTree& table) {
  const Launch& first = *changes.front().after;
  for (std::size_t i = 0; i < first.arguments.size(); ++i) {
    const auto bytes_in = [i](const Launch* launch) {
      const auto* local =
          i < launch->arguments.size() ? std::get_if<LocalMemory>(&launch->arguments[i]) : nullptr;
      return local == nullptr ? 0 : local->bytes;
    };
    std::size_t most = 0;
    bool has_changed = false;
    for (const auto& [before, after] : changes) {
      most = std::max(most, bytes_in(after));
      has_changed |= bytes_in(before) != bytes_in(after);
    }
    if (!has_changed) continue;
    const TomlTree size = TomlTree::Text(fmt::format("{}{}", kBytesPrefix, most));
    if (entry.listed_arguments.empty()) {
      table["args"].Set(procedure.parameter_names.at({first.program, first.kernel}).at(i), size);
    } else {
      *table["args"].Elements().at(i) = size;
    }
  }
}

// Calls `visit` with each launch among the entries, and its table.
void ForEachLaunch(const std::vector<RunEntry>& runs, TomlTree& list,
                   const std::function<void(const LaunchEntry&, TomlTree&)>& visit) {
  const std::vector<TomlTree*> tables = list.Elements();
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (const auto* launch = std::get_if<LaunchEntry>(&runs[i].action)) visit(*launch, *tables.at(i));
    if (!runs[i].body.empty()) ForEachLaunch(runs[i].body, (*tables.at(i))["run"], visit);
  }
}

const Program& ProgramNamed(const Procedure& procedure, const std::string& name) {
  return name.empty() ? procedure.program : procedure.other_programs.at(name);
}

class Rewriter {
 public:
  Rewriter(const Description& description, const Point& at, const std::string& variant,
           const Workload& resolved, const Workload& changed)
      : description_(description),
        variant_index_(
            static_cast<std::size_t>(std::ranges::find(description.variants, variant, &VariantEntry::name) -
                                     description.variants.begin())),
        resolved_(resolved),
        changed_(changed),
        evaluator_(NamesAt(description, at)),
        root_(TomlTree::Parse(description.text)) {
    if (description.variants.at(variant_index_).host) throw Error("a host variant cannot be written alone");
    PinParams(at);
    WritePrograms();
    WriteBuffers();
    WriteChecks();
    WriteRuns();
    folder_.texts[description.file.filename()] = root_.Document();
  }

  DescriptionFolder Take() && { return std::move(folder_); }

 private:
  void PinParams(const Point& at) {
    for (const Param& param : description_.params) {
      if (!param.is_axis && !param.is_knob) continue;
      const AxisValue& value = at.Has(param.name) ? at.At(param.name) : param.values.front();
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

  void WritePrograms() {
    // A header beside the description is found from any folder, and so would reach the references.
    const Program& program = changed_.procedure.program;
    const auto is_changed_header = [&](const auto& file) {
      const auto& before = resolved_.procedure.program.texts;
      return std::ranges::count(program.files, file.first) == 0 && before.contains(file.first) &&
             before.at(file.first) != file.second;
    };
    AddProgram(program, std::ranges::any_of(program.texts, is_changed_header) ? "tuned" : "", root_, folder_);
    root_.Remove("programs");
    for (const auto& [name, other] : changed_.procedure.other_programs) AddOtherProgram(name, other);
  }

  void AddOtherProgram(const std::string& name, const Program& program) {
    AddProgram(program, fs::path("programs") / name, root_["programs"][name], folder_);
    programs_[name] = program;
  }

  void WriteBuffers() {
    const std::vector<WorkloadBuffer> buffers = resolved_.AllBuffers();
    for (const BufferEntry& entry : description_.buffers) {
      const WorkloadBuffer* buffer = FindBuffer(buffers, entry.name);
      if (buffer == nullptr) {
        root_["buffers"].Remove(entry.name);
        continue;
      }
      TomlTree& table = root_["buffers"][entry.name];
      // Its count is in the first variant's type.
      if (variant_index_ > 0 && !entry.type) table.Set("type", TomlTree::Verbatim(buffer->type.name));
      if (entry.file) AddDataFile(*entry.file, table);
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
    const TomlTree first_runs = root_["run"];
    std::size_t index = 0;
    for (TomlTree* table : root_["check"].Elements()) {
      const CheckEntry& entry = description_.checks.at(index);
      if (entry.file) AddDataFile(*entry.file, *table);
      if (entry.wants_first_variant()) table->Set("run", first_runs);
      if (const auto* reference = std::get_if<Procedure>(&resolved_.problem.checks.at(index).wanted)) {
        ForEachLaunch(entry.wants_first_variant() ? description_.variants.front().runs : entry.reference,
                      (*table)["run"], [&](const LaunchEntry& launch, TomlTree& run) {
                        KeepProgram(launch, *reference, run);
                      });
      }
      index += (*table)["buffer"].Elements().size();
    }
  }

  // Has a reference's launch built from the source and options as they were.
  void KeepProgram(const LaunchEntry& launch, const Procedure& reference, TomlTree& table) {
    std::string name = launch.program ? launch.program->text : "";
    if (!name.empty() && !reference.other_programs.contains(name)) return;  // in a loop of no pass
    // Its sizes will follow the knobs' new values, so its build must too.
    const Procedure& own = resolved_.procedure;
    const bool is_shared = name.empty() ? variant_index_ == 0 : own.other_programs.contains(name);
    const Program& program = ProgramNamed(is_shared ? own : reference, name);
    if (name.empty() && program == changed_.procedure.program) return;
    if (name.empty()) name = "original";
    while (programs_.contains(name) && programs_.at(name) != program) name += "_original";
    AddOtherProgram(name, program);
    table.Set("program", TomlTree::Text(name));
  }

  void WriteRuns() {
    if (variant_index_ > 0) {
      TomlTree variant = *root_["variant"].Elements().at(variant_index_ - 1);
      if (variant.Has("run")) root_.Set("run", variant["run"]);
    }
    root_.Remove("variant");

    const std::vector<RunEntry>& runs = description_.variants[variant_index_].runs;
    const std::vector<WorkloadStep>& steps = changed_.procedure.steps;
    if (steps.size() != resolved_.procedure.steps.size())
      throw Error("a changed number of steps cannot be written");
    std::map<const LaunchEntry*, LaunchChanges> changes;
    std::size_t index = 0;
    Unroll(runs, description_, OwnNames(description_), evaluator_, [&](const Pass& pass) {
      if (const auto* before = std::get_if<Launch>(&resolved_.procedure.steps.at(index))) {
        changes[&std::get<LaunchEntry>(pass.run.action)].push_back({before, &std::get<Launch>(steps[index])});
      }
      ++index;
    });
    ForEachLaunch(runs, root_["run"], [&](const LaunchEntry& entry, TomlTree& table) {
      if (!changes.contains(&entry)) return;
      for (const auto& [before, after] : changes.at(&entry)) {
        if (before->kernel != after->kernel || before->arguments.size() != after->arguments.size())
          RefuseChange(entry);
      }
      WriteSizes(entry, changes.at(&entry), table);
      WriteLocalMemory(entry, changes.at(&entry), resolved_.procedure, table);
    });
  }

  const Description& description_;
  std::size_t variant_index_;
  const Workload& resolved_;
  const Workload& changed_;
  Evaluator evaluator_;
  TomlTree root_;
  std::map<std::string, Program> programs_;
  DescriptionFolder folder_;
};

}  // namespace

DescriptionFolder DescribeChanged(const Description& description, const Point& at, const std::string& variant,
                                  const Workload& resolved, const Workload& changed) {
  return Rewriter(description, at, variant, resolved, changed).Take();
}

}  // namespace clgauge
