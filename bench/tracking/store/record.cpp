#include "tracking/store/record.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <random>
#include <thread>

#include <fmt/chrono.h>

#include "results/keys.h"
#include "results/read.h"
#include "results/write.h"
#include "support/hash.h"
#include "support/host.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tracking/runs/anonymise.h"
#include "tracking/runs/result_files.h"

namespace clgauge::tracking {
namespace {

namespace fs = std::filesystem;
namespace context_key = results::context_key;

// The device is known only after a run, so the machine and the command stand in for it.
std::string RecordingId(const std::string& label, const Recipe& recipe,
                        const std::vector<std::string>& flags) {
  std::string machine = label;
  if (machine.empty()) std::getline(std::ifstream("/etc/machine-id"), machine);
  const char* device = std::getenv("CLGAUGE_DEVICE");
  std::vector<std::string> parts{machine,
                                 HostCpuModel(),
                                 std::to_string(std::thread::hardware_concurrency()),
                                 device == nullptr ? "" : device,
                                 recipe.command,
                                 Join(recipe.executables, "\n")};
  parts.insert(parts.end(), flags.begin(), flags.end());
  if (recipe.is_profiled) parts.emplace_back("--profile");
  return HexHash(Join(parts, "\n"));
}

// Sorts the arguments under kSelectionKey and kArgumentsKey. Google Benchmark's other flags only say how to
// time.
void SetArguments(results::Fields& context, const Executable& executable,
                  const std::vector<std::string>& flags, bool is_clgauge) {
  std::vector<std::string> selection;
  std::vector<std::string> work;
  for (const std::vector<std::string>& command : executable.commands)
    work.insert(work.end(), command.begin() + 1, command.end());
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const bool names_kernel =
        is_clgauge && (flags[i].starts_with("--kernel") || (i > 0 && flags[i - 1] == "--kernel"));
    if (names_kernel || flags[i].starts_with("--benchmark_filter")) {
      selection.push_back(flags[i]);
    } else if (!flags[i].starts_with("--benchmark_")) {
      work.push_back(flags[i]);
    }
  }
  context.Set(kSelectionKey, Join(selection, "\n"));
  context.Set(kArgumentsKey, Join(work, "\n"));
}

// "nvidia-h200"
std::string FolderName(const results::Fields& context) {
  constexpr std::size_t kLongest = 80;
  std::string name = Lowercase(DeviceName(context)).substr(0, kLongest);
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  std::vector<std::string> words = Split(name, '-');
  std::erase(words, "");
  return Join(words, "-");
}

// The random part keeps two machines from choosing one name.
std::string FileName(const Commit& commit, bool dirty) {
  return fmt::format("{:%Y%m%dT%H%M%SZ}-{}{}-{:08x}.json", fmt::gmtime(std::time(nullptr)),
                     commit.hash.empty() ? "none" : ShortHash(commit.hash), dirty ? "-dirty" : "",
                     std::random_device()());
}

void CreateFolder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw UsageError("cannot create {}: {}", folder.string(), error.message());
}

}  // namespace

Recorder::Recorder(const Project& project, std::string label)
    : repository_(project.RequireRepository()),
      recipe_(project.RequireRecipe()),
      store_(project.store()),
      flags_(project.flags()),
      label_(std::move(label)),
      builder_(repository_, recipe_),
      recording_(RecordingId(label_, recipe_, flags_)) {
  CreateFolder(store_);
  RequireWritable(store_ / "run.json");
}

RecordTally Recorder::RecordWorkingTree() {
  const Commit head = repository_.TryResolve("HEAD").value_or(Commit());
  const bool dirty = repository_.IsDirty(store_);
  RecordTally tally;
  Measure(builder_.BuildWorkingTree(), head, dirty, tally);
  return tally;
}

RecordTally Recorder::RecordRange(const std::string& range, bool again) {
  const std::vector<Commit> commits = repository_.Range(range);
  if (commits.empty()) throw UsageError("'{}' holds no commit: the older end comes first", range);
  const std::vector<fs::path> files = again ? std::vector<fs::path>() : ResultFiles(store_);
  RecordTally tally;
  for (const Commit& commit : commits) {
    if (IsRecorded(commit, files)) {
      ++tally.already_there;
      continue;
    }
    Note(fmt::format("[{}/{}] {}", &commit - commits.data() + 1, commits.size(), commit.Describe()));
    try {
      Measure(builder_.Build(commit), commit, false, tally);
    } catch (const UnbuildableRevision& failure) {
      ++tally.unbuildable;
      Warn(failure.what());
    } catch (const ProcessFailure& failure) {
      ++tally.failed;
      Warn(failure.what());
    }
  }
  return tally;
}

bool Recorder::IsRecorded(const Commit& commit, const std::vector<fs::path>& files) const {
  return std::ranges::any_of(files, [&](const fs::path& file) {
    if (file.native().find(ShortHash(commit.hash)) == std::string::npos) return false;
    try {
      const results::Fields context = results::ReadDocument(file).context;
      return context.Text(context_key::kCommit) == commit.hash && context.Text(kRecordingKey) == recording_ &&
             context.Text(context_key::kDirty) == "false";
    } catch (const UsageError&) {
      return false;  // a damaged file is made good by a new run
    }
  });
}

void Recorder::Measure(const Executable& executable, const Commit& commit, bool dirty,
                       RecordTally& tally) const {
  ShowProgress("Measuring");
  results::Document document = RunBenchmark(executable, flags_, recipe_.timeout_seconds);
  results::Fields& context = document.context;
  // Hashed without their folders, which differ from one machine or job to the next.
  SetArguments(context, executable, flags_, recipe_.RunsClgauge());
  Anonymise(document, executable.checkout);
  for (const std::string_view key : {kSelectionKey, kArgumentsKey})
    context.Set(key, HexHash(context.Text(key)));
  context.Erase(context_key::kCommit);  // the program's own may be another project's
  if (!commit.hash.empty()) context.Set(context_key::kCommit, commit.hash);
  context.Set(context_key::kDirty, dirty);
  context.Set(kRecordingKey, recording_);
  if (!label_.empty()) context.Set(kLabelKey, label_);
  if (!context.Has(context_key::kCpuModel)) context.Set(context_key::kCpuModel, HostCpuModel());

  const fs::path file = store_ / FolderName(context) / FileName(commit, dirty);
  CreateFolder(file.parent_path());
  ReplaceFile(file, results::ToJson(document));
  Print(file.string() + '\n');
  ++tally.recorded;

  const auto failed = std::ranges::find(document.rows, results::Outcome::kFailed, &results::Row::outcome);
  if (failed == document.rows.end()) return;
  ++tally.failed;
  Warn(OneLine(fmt::format("{} failed: {}", failed->name, failed->message)));
}

}  // namespace clgauge::tracking
