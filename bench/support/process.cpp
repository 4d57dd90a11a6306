#include "support/process.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/io.hpp>
#include <boost/process/search_path.hpp>
#include <boost/process/start_dir.hpp>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "support/errors.h"
#include "support/interrupt.h"
#include "support/stopwatch.h"

namespace clgauge {
namespace {

namespace bp = boost::process;
namespace fs = std::filesystem;

// Collects what a child writes to one of its descriptors.
class Capture {
 public:
  explicit Capture(int child_descriptor) : child_descriptor_(child_descriptor) {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw Error("cannot open a pipe: {}", std::strerror(errno));
    fcntl(ends_[0], F_SETFL, O_NONBLOCK);
  }
  ~Capture() {
    for (const int end : ends_) close(end);
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  void ConnectInChild() const {
    dup2(ends_[1], child_descriptor_);
    fcntl(child_descriptor_, F_SETFD, 0);
  }
  void CloseChildsEnd() { close(std::exchange(ends_[1], -1)); }

  // Reads what has arrived, without waiting. Returns whether there was anything.
  bool Read() {
    std::array<char, 1 << 16> block;
    const ssize_t size = read(ends_[0], block.data(), block.size());
    if (size == 0) close(std::exchange(ends_[0], -1));
    if (size > 0) text.append(block.data(), static_cast<std::size_t>(size));
    return size > 0;
  }

  int descriptor() const { return ends_[0]; }  // negative once the child has closed its end

  std::string text;

 private:
  std::array<int, 2> ends_{};
  int child_descriptor_;
};

std::string Locate(const Command& command) {
  const std::string& program = command.words.at(0);
  if (program.find('/') != std::string::npos) return fs::absolute(command.directory / program);
  std::string found = bp::search_path(program).string();
  if (found.empty()) throw UsageError("cannot run {}: it is not on PATH", program);
  return found;
}

// As NAME=value. Boost's own environment class reads past the end of its strings.
std::vector<std::string> WholeEnvironment(const Environment& added) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string entry = *inherited;
    if (!added.contains(entry.substr(0, entry.find('=')))) entries.push_back(entry);
  }
  return entries;
}

pid_t Spawn(const Command& command, const std::vector<Capture*>& captures) {
  std::vector<std::string> entries = WholeEnvironment(command.environment);
  std::vector<char*> environment(entries.size() + 1);
  std::ranges::transform(entries, environment.begin(), [](std::string& entry) { return entry.data(); });
  const auto set_up_child = [&, parent = getpid()](auto& executor) {
    executor.env = environment.data();
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    std::signal(SIGTTOU, SIG_IGN);  // its group is in the background, and may still write to the terminal
    std::signal(SIGPIPE, SIG_DFL);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    for (const Capture* capture : captures) capture->ConnectInChild();
  };
  std::error_code error;
  bp::child child(bp::exe = Locate(command),
                  bp::args = std::vector(command.words.begin() + 1, command.words.end()),
                  bp::start_dir = (fs::path(".") / command.directory).string(), bp::std_in = bp::null,
                  bp::extend::on_exec_setup = set_up_child, error);
  if (error) throw UsageError("cannot run {}: {}", command.words[0], error.message());
  child.detach();
  return child.id();
}

class Child {
 public:
  Child(const Command& command, std::vector<Capture*> captures) : captures_(std::move(captures)) {
    DeferInterrupts();
    ThrowIfInterrupted();
    if (!command.directory.empty() && !fs::is_directory(command.directory)) {
      throw UsageError("cannot run {} in {}: no such folder", command.words.at(0),
                       command.directory.string());
    }
    id_ = Spawn(command, captures_);
    for (Capture* capture : captures_) capture->CloseChildsEnd();
  }
  ~Child() {
    if (!exit_) Reap();
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Gathers output until `enough()`, the child's end or the time-out, at which the child is killed.
  template <typename Predicate>
  void Wait(double timeout_seconds, Predicate enough) {
    // Counted in polls, not read off a clock, so that time spent suspended by Ctrl-Z does not count.
    for (double waited = 0; !exit_ && !enough(); ThrowIfInterrupted()) {
      const Stopwatch poll_time;
      Poll();
      waited += std::min(poll_time.Seconds(), 2e-3 * kPollMilliseconds);
      if (HasEnded()) {
        Reap();
      } else if (waited > timeout_seconds && !enough()) {
        Reap();
        exit_ = Exit{.timed_out = true};
      }
    }
  }

  Exit exit() const { return exit_.value(); }

 private:
  static constexpr int kPollMilliseconds = 200;

  void Poll() {
    std::vector<pollfd> open;
    for (const Capture* capture : captures_) {
      if (capture->descriptor() >= 0) open.push_back({.fd = capture->descriptor(), .events = POLLIN});
    }
    // With every pipe closed, the child is about to end.
    poll(open.data(), open.size(), open.empty() ? 1 : kPollMilliseconds);
    for (Capture* capture : captures_) capture->Read();
  }

  // Leaves the child a zombie, so that its group's number is still its own when Reap() kills the group.
  bool HasEnded() const {
    siginfo_t info{};
    return waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
  }

  void Reap() {
    kill(-id_, SIGKILL);
    int status = 0;
    waitpid(id_, &status, 0);
    exit_ = WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{.status = WEXITSTATUS(status)};
    for (Capture* capture : captures_) {
      while (capture->Read()) {
      }
    }
  }

  std::vector<Capture*> captures_;
  pid_t id_ = 0;
  std::optional<Exit> exit_;
};

}  // namespace

std::string Exit::Describe() const {
  if (timed_out) return "timed out";
  if (signal != 0) return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with status {}", status);
}

Completed RunCommand(const Command& command, double timeout_seconds) {
  Capture out(STDOUT_FILENO);
  Capture err(STDERR_FILENO);
  Child child(command, {&out, &err});
  child.Wait(timeout_seconds, [] { return false; });
  return {.exit = child.exit(), .out = std::move(out.text), .err = std::move(err.text)};
}

struct ReportingChild::State {
  explicit State(const Command& command) : child(command, {&report}) {}

  Capture report{kReportDescriptor};
  Child child;
};

ReportingChild::ReportingChild(const Command& command) : state_(std::make_unique<State>(command)) {}

ReportingChild::~ReportingChild() = default;

std::optional<std::string> ReportingChild::ReadLine(double timeout_seconds) {
  std::string& text = state_->report.text;
  state_->child.Wait(timeout_seconds, [&] { return text.find('\n') != std::string::npos; });
  const std::size_t end = text.find('\n');
  if (end == std::string::npos) return std::nullopt;
  std::string line = text.substr(0, end);
  text.erase(0, end + 1);
  return line;
}

Exit ReportingChild::exit() const { return state_->child.exit(); }

// The link itself, which still leads to this very program after a rebuild has replaced the file.
fs::path OwnExecutable() { return fmt::format("/proc/{}/exe", getpid()); }

}  // namespace clgauge
