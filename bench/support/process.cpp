#include "support/process.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/errors.h"
#include "support/interrupt.h"
#include "support/stopwatch.h"
#include "support/text.h"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

constexpr int kChannelDescriptor = 3;  // as a ServingChild sees it
using MessageSize = std::uint64_t;     // stands before each message

// A peer that has gone is noticed by whoever waits for its answer.
void SendMessage(int socket, std::string_view message) {
  const MessageSize size = message.size();
  for (std::string_view rest :
       {std::string_view(reinterpret_cast<const char*>(&size), sizeof size), message}) {
    while (!rest.empty()) {
      const ssize_t sent = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) return;
      rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
    }
  }
}

bool ReceiveAll(int socket, char* into, std::size_t size) {
  while (size > 0) {
    const ssize_t received = read(socket, into, size);
    if (received == 0 || (received < 0 && errno != EINTR)) return false;
    into += std::max<ssize_t>(received, 0);
    size -= static_cast<std::size_t>(std::max<ssize_t>(received, 0));
  }
  return true;
}

// Collects what a child writes to one of its descriptors. The channel's carries both directions.
class Capture {
 public:
  explicit Capture(int child_descriptor) : child_descriptor_(child_descriptor) {
    const int failed = child_descriptor == kChannelDescriptor
                           ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends_.data())
                           : pipe2(ends_.data(), O_CLOEXEC);
    if (failed != 0) throw Error("cannot open a pipe: {}", std::strerror(errno));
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
  int childs_end() const { return ends_[1]; }
  void CloseChildsEnd() { close(std::exchange(ends_[1], -1)); }

  // Reads what has arrived, without waiting. Returns whether there was anything.
  bool Read() {
    pollfd arrived{.fd = ends_[0], .events = POLLIN};
    if (poll(&arrived, 1, 0) <= 0) return false;
    std::array<char, 1 << 16> block;
    const ssize_t size = read(ends_[0], block.data(), block.size());
    if (size <= 0) close(std::exchange(ends_[0], -1));
    if (size > 0) text.append(block.data(), static_cast<std::size_t>(size));
    return size > 0;
  }

  int descriptor() const { return ends_[0]; }  // negative once the child has closed its end

  std::string text;

 private:
  std::array<int, 2> ends_{};
  int child_descriptor_;
};

// As NAME=value.
std::vector<std::string> WholeEnvironment(const Environment& added) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string entry = *inherited;
    if (!added.contains(entry.substr(0, entry.find('=')))) entries.push_back(entry);
  }
  return entries;
}

std::vector<char*> Pointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// Without a terminal, a prompt fails where it would wait for ever.
void LeaveTerminal() {
  setpgid(0, 0);
  const int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
  if (terminal >= 0) ioctl(terminal, TIOCNOTTY);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
}

// A launcher may leave SIGCHLD ignored. The kernel would then discard each child's exit status.
void KeepExitStatuses() {
  struct sigaction action {};
  sigaction(SIGCHLD, nullptr, &action);
  if (action.sa_handler == SIG_IGN) std::signal(SIGCHLD, SIG_DFL);
}

// posix_spawn() cannot make a child die with its parent.
pid_t Spawn(const Command& command, const std::function<void()>& prepare_child) {
  std::vector<std::string> words = command.words;
  std::vector<std::string> entries = WholeEnvironment(command.environment);
  const std::vector<char*> arguments = Pointers(words);
  const std::vector<char*> environment = Pointers(entries);
  Capture failure(-1);  // closes when the program starts, and else carries errno
  KeepExitStatuses();
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    std::signal(SIGPIPE, SIG_DFL);
    prepare_child();
    if (command.directory.empty() || chdir(command.directory.c_str()) == 0) {
      execvpe(arguments[0], arguments.data(), environment.data());
    }
    const int error = errno;
    _exit(write(failure.childs_end(), &error, sizeof error) > 0 ? 1 : 2);
  }
  int error = errno;
  failure.CloseChildsEnd();
  if (child > 0 && !ReceiveAll(failure.descriptor(), reinterpret_cast<char*>(&error), sizeof error))
    return child;
  if (child > 0) waitpid(child, nullptr, 0);
  const bool is_off_path = error == ENOENT && words[0].find('/') == std::string::npos;
  throw UsageError("cannot run {}: {}", words[0], is_off_path ? "it is not on PATH" : std::strerror(error));
}

Exit WaitFor(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{.status = WEXITSTATUS(status)};
}

// While this lives, signals that a process sends here go on to `child`. The terminal's reach it directly.
class SignalForwarding {
 public:
  SignalForwarding() {
    struct sigaction forward {};
    forward.sa_flags = SA_SIGINFO | SA_RESTART;
    forward.sa_sigaction = [](int signal, siginfo_t* info, void*) {
      if (child > 0 && info->si_code != SI_KERNEL) kill(child, signal);
    };
    for (std::size_t i = 0; i < kSignals.size(); ++i) {
      sigaction(kSignals[i], nullptr, &before_[i]);
      if (before_[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &forward, nullptr);
    }
  }
  ~SignalForwarding() {
    child = 0;
    for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &before_[i], nullptr);
  }
  SignalForwarding(const SignalForwarding&) = delete;
  SignalForwarding& operator=(const SignalForwarding&) = delete;

  static inline std::atomic<pid_t> child = 0;

 private:
  static constexpr std::array kSignals{SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};

  std::array<struct sigaction, kSignals.size()> before_{};
};

class Child {
 public:
  Child(const Command& command, std::vector<Capture*> captures) : captures_(std::move(captures)) {
    DeferInterrupts();
    ThrowIfInterrupted();
    if (!command.directory.empty() && !fs::is_directory(command.directory)) {
      throw UsageError("cannot run {} in {}: no such folder", command.words.at(0),
                       command.directory.string());
    }
    id_ = Spawn(command, [this] {
      LeaveTerminal();
      dup2(STDERR_FILENO, STDOUT_FILENO);
      for (const Capture* capture : captures_) capture->ConnectInChild();
    });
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
    exit_ = WaitFor(id_);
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

Exit RunInForeground(const Command& command) {
  const SignalForwarding forwarding;
  ThrowIfInterrupted();
  SignalForwarding::child = Spawn(command, [] { std::signal(SIGXFSZ, SIG_DFL); });
  return WaitFor(SignalForwarding::child);
}

fs::path FindProgram(const std::string& word) {
  if (word.find('/') != std::string::npos) return word;
  const char* folders = std::getenv("PATH");
  for (const fs::path folder : Split(folders == nullptr ? "/bin:/usr/bin" : folders, ':')) {
    if (access((folder / word).c_str(), X_OK) == 0 && !fs::is_directory(folder / word)) return folder / word;
  }
  return {};
}

struct ServingChild::State {
  explicit State(const Command& command) : child(command, {&channel}) {}

  // Of the first message that has arrived whole.
  std::optional<MessageSize> SizeOfNext() const {
    MessageSize size = 0;
    if (channel.text.size() < sizeof size) return std::nullopt;
    std::memcpy(&size, channel.text.data(), sizeof size);
    return channel.text.size() - sizeof size >= size ? std::optional(size) : std::nullopt;
  }

  Capture channel{kChannelDescriptor};
  Child child;
};

ServingChild::ServingChild(const Command& command) : state_(std::make_unique<State>(command)) {}

ServingChild::~ServingChild() = default;

void ServingChild::Send(std::string_view message) { SendMessage(state_->channel.descriptor(), message); }

std::optional<std::string> ServingChild::Receive(double timeout_seconds) {
  state_->child.Wait(timeout_seconds, [&] { return state_->SizeOfNext().has_value(); });
  const std::optional<MessageSize> size = state_->SizeOfNext();
  if (!size) return std::nullopt;
  std::string message = state_->channel.text.substr(sizeof *size, *size);
  state_->channel.text.erase(0, sizeof *size + *size);
  return message;
}

Exit ServingChild::exit() const { return state_->child.exit(); }

void SendToParent(std::string_view message) { SendMessage(kChannelDescriptor, message); }

std::optional<std::string> ReceiveFromParent() {
  MessageSize size = 0;
  if (!ReceiveAll(kChannelDescriptor, reinterpret_cast<char*>(&size), sizeof size)) return std::nullopt;
  std::string message(size, '\0');
  if (!ReceiveAll(kChannelDescriptor, message.data(), size)) return std::nullopt;
  return message;
}

// The link itself, which still leads to this very program after a rebuild has replaced the file.
fs::path OwnExecutable() { return "/proc/self/exe"; }

}  // namespace clgauge
