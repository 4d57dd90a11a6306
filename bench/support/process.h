#pragma once

#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The one place that starts child processes. A child gets a process group of its own, which is killed
// when the child ends, times out or goes out of scope. It also dies with the thread that started it.
// Waiting for a child throws Interrupted after Ctrl-C.
namespace clgauge {

using Environment = std::map<std::string, std::string>;

struct Command {
  std::vector<std::string> words;   // the program, looked up on PATH unless it has a slash; then arguments
  std::filesystem::path directory;  // empty: the current one
  Environment environment;          // added to this process's
};

struct Exit {
  int status = 0;
  int signal = 0;
  bool timed_out = false;

  bool ok() const { return status == 0 && signal == 0 && !timed_out; }
  std::string Describe() const;  // "exited with status 3", "was killed by signal 11 (Segmentation fault)"
};

struct Completed {
  Exit exit;
  std::string out;
  std::string err;
};

inline constexpr double kNoTimeout = std::numeric_limits<double>::infinity();

// Runs a command to its end, with no input. Throws UsageError if it cannot be started.
Completed RunCommand(const Command& command, double timeout_seconds = kNoTimeout);

// Runs a user's program as a shell would. Unlike the other children, it shares this process's streams,
// terminal and process group. Signals that would end this process go to it, and its end is always waited for.
Exit RunInForeground(const Command& command);

// The file that a command's first word stands for. Empty if it is not on PATH.
std::filesystem::path FindProgram(const std::string& word);

// A child that takes and gives messages on a channel of its own, which no driver's chatter can disturb.
// Whatever it prints goes to this process's standard error.
class ServingChild {
 public:
  explicit ServingChild(const Command& command);
  ~ServingChild();

  void Send(std::string_view message);

  // The next message. Nothing once the child has ended, or has been killed for being silent too long.
  std::optional<std::string> Receive(double timeout_seconds);

  // How it ended, once Receive() has returned nothing.
  Exit exit() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The child's end of that channel. Nothing is received once the parent has gone.
void SendToParent(std::string_view message);
std::optional<std::string> ReceiveFromParent();

// For a child of this process to run. It stays the same program if the file is rebuilt meanwhile.
std::filesystem::path OwnExecutable();

}  // namespace clgauge
