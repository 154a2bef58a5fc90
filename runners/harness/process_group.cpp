#include "runners/harness/process_group.hpp"

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reference/core/text.hpp"

namespace tensorproof {
namespace {

struct Pipe {
  Descriptor read;
  Descriptor write;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor without_blocking(Descriptor end) {
  ::fcntl(end.get(), F_SETFL, O_NONBLOCK);
  return end;
}

/// Starts `argv` in `group`, or in a new one for 0, with `streams` as its first descriptors.
pid_t spawn(std::vector<std::string> argv, const std::vector<int>& streams, pid_t group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (std::size_t target = 0; target < streams.size(); ++target) {
    posix_spawn_file_actions_adddup2(&actions, streams[target], static_cast<int>(target));
  }
  sigset_t defaults;
  sigemptyset(&defaults);
  sigaddset(&defaults, SIGPIPE);
  sigaddset(&defaults, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  std::vector<char*> words;
  words.reserve(argv.size() + 1);
  for (std::string& word : argv) words.push_back(word.data());
  words.push_back(nullptr);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, words.front(), &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), argv.front());
  return pid;
}

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? text("SIG", name) : text("signal ", signal);
}

std::string describe_status(int status) {
  if (WIFSIGNALED(status)) return killed_by(WTERMSIG(status));
  const int code = WEXITSTATUS(status);
  const bool shell_saw_signal = code > 128 && code < 128 + 32;
  return text("exited with status ", code,
              shell_saw_signal ? " (" + signal_name(code - 128) + ")" : "");
}

std::vector<pid_t> children_of(pid_t process) {
  std::vector<pid_t> children;
  std::error_code gone;
  for (std::filesystem::directory_iterator thread(text("/proc/", process, "/task"), gone);
       thread != std::filesystem::directory_iterator(); thread.increment(gone)) {
    std::ifstream listed(thread->path() / "children");
    for (pid_t child = 0; listed >> child;) children.push_back(child);
  }
  return children;
}

std::size_t resident_pages(pid_t process) {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::size_t of_files = 0;
  std::ifstream(text("/proc/", process, "/statm")) >> mapped >> resident >> of_files;
  std::size_t pages = resident - of_files;
  for (const pid_t child : children_of(process)) pages += resident_pages(child);
  return pages;
}

}  // namespace

std::string killed_by(int signal) { return "was killed by " + signal_name(signal); }

ProcessGroup::ProcessGroup(const std::vector<std::string>& argv) {
  std::signal(SIGPIPE, SIG_IGN);  // a write to a dead adapter is to be an error
  Pipe lifeline = make_pipe();
  Pipe in = make_pipe();
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  // The group's leader waits for the lifeline to close, as it does however tensorproof ends.
  group_ = spawn({"/bin/sh", "-c", "read _; kill -KILL 0"}, {lifeline.read.get()}, 0);
  lifeline_ = std::move(lifeline.write);
  try {
    command_ = spawn(argv, {in.read.get(), out.write.get(), err.write.get()}, group_);
  } catch (...) {
    kill_all();
    throw;
  }
  input = without_blocking(std::move(in.write));
  output = without_blocking(std::move(out.read));
  errors = without_blocking(std::move(err.read));
}

ProcessGroup::~ProcessGroup() {
  if (!ending_) {  // it may have left the group
    ::kill(command_, SIGKILL);
    ::waitpid(command_, nullptr, 0);
  }
  kill_all();
}

void ProcessGroup::kill_all() const {
  ::kill(-group_, SIGKILL);
  while (::waitpid(-group_, nullptr, 0) > 0) {
  }
}

std::optional<std::string> ProcessGroup::ending() {
  int status = 0;
  if (!ending_ && ::waitpid(command_, &status, WNOHANG) == command_) {
    ending_ = describe_status(status);
  }
  return ending_;
}

std::size_t ProcessGroup::resident_mib() const {
  return resident_pages(command_) * static_cast<std::size_t>(::getpagesize()) >> 20U;
}

// Orphans then become our children.
StrayKiller::StrayKiller() { ::prctl(PR_SET_CHILD_SUBREAPER, 1); }

StrayKiller::~StrayKiller() {
  // Each one that dies may leave orphans of its own.
  for (bool killed = true; killed;) {
    killed = false;
    for (const pid_t child : children_of(::getpid())) {
      killed = (::kill(child, SIGKILL) == 0 && ::waitpid(child, nullptr, 0) == child) || killed;
    }
  }
}

}  // namespace tensorproof
