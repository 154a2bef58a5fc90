#include <algorithm>
#include <csignal>
#include <iomanip>
#include <iostream>

#include "cli/command.hpp"
#include "runners/harness/adapter.hpp"
#include "runners/harness/interrupt.hpp"

namespace tensorproof {
namespace {

void print_help(const std::vector<Command>& commands, std::ostream& out) {
  out << "tensorproof finds the operators that a tensor backend gets wrong.\n\n"
      << "usage: tensorproof COMMAND [--help]\n\n";
  for (const Command& command : commands) {
    out << "  " << std::left << std::setw(12) << command.name << command.purpose << '\n';
  }
  out << "\nExit status: 0 nothing unexpected; 1 failures; 2 bad usage or a bad input file;\n"
      << "3 the backend could not be tested.\n";
}

Exit dispatch(const std::vector<std::string>& arguments) {
  const std::vector commands{generate_command(), run_command(),    scoreboard_command(),
                             doctor_command(),   report_command(), shrink_command(),
                             export_command(),   show_command(),   validate_command(),
                             list_command()};
  if (arguments.empty()) {
    print_help(commands, std::cerr);
    return Exit::bad_usage;
  }
  const std::string& word = arguments.front();
  if (word == "--help" || word == "-h" || word == "help") {
    print_help(commands, std::cout);
    return Exit::fine;
  }
  if (word == "--version") {
    std::cout << "tensorproof " << tensorproof_version() << '\n';
    return Exit::fine;
  }
  std::vector<std::string> known;
  for (const Command& command : commands) {
    if (command.name == word) return execute(command, {arguments.begin() + 1, arguments.end()});
    known.push_back(command.name);
  }
  refuse("no command ", in_quotes(word), suggestion(word, known));
}

int complain(const std::exception& error, int status) {
  std::cerr << "tensorproof: " << printable(clipped(error.what(), 6000)) << '\n';
  return status;
}

}  // namespace
}  // namespace tensorproof

int main(int argc, char** argv) {
  using tensorproof::complain, tensorproof::Exit;
  std::signal(SIGXFSZ, SIG_IGN);  // a write past `ulimit -f` is to be an error, as on a full disk
  try {
    return static_cast<int>(tensorproof::dispatch({argv + 1, argv + argc}));
  } catch (const tensorproof::Interrupted& error) {
    return complain(error, 128 + tensorproof::interrupting_signal());
  } catch (const tensorproof::Untestable& error) {
    return complain(error, static_cast<int>(Exit::untestable));
  } catch (const std::bad_alloc&) {
    return complain(std::runtime_error("out of memory; use smaller tensors, or fewer --jobs"),
                    static_cast<int>(Exit::bad_usage));
  } catch (const std::exception& error) {
    return complain(error, static_cast<int>(Exit::bad_usage));
  }
}
