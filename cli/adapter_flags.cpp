#include "cli/adapter_flags.hpp"

#include <algorithm>
#include <array>

namespace tensorproof {
namespace {

/// What Python, Node.js and the system say of something that is not there.
constexpr auto signs_of_absence = std::to_array<std::string_view>(
    {"ImportError", "No module named", "Cannot find", "No such file"});

Options read_options(const CommandLine& line) {
  Options options;
  for (const std::string& pair : line.all("option")) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos)
      refuse("--option: ", in_quotes(pair), " is not KEY=VALUE");
    options[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return options;
}

}  // namespace

Flag python_flag() {
  return {"python", "PATH", "the interpreter that has the backend (default: tensorproof's own)"};
}

Flags limit_flags(Patience patience) {
  return {
      {"timeout", "SECONDS", text("for one case (default ", patience.call, ")")},
      {"start-timeout", "SECONDS", text("for the adapter to start (default ", patience.start, ")")},
      {"memory-limit", "MIB", "for one adapter; a case that passes it is a crash (default none)"}};
}

Flags adapter_flags(Patience patience) {
  return Flags{{"backend", "NAME", "a built-in backend; see `list backends`"},
               {"adapter", "COMMAND", "any program that speaks the protocol, run through sh -c"},
               python_flag(),
               {"option", "KEY=VALUE", "passed to the adapter; may be repeated"}} +
         limit_flags(patience);
}

Flag variant_flag() { return {"variant", "NAME,...", "only these variants"}; }

AdapterChoice read_adapter(const CommandLine& line, Patience patience) {
  AdapterChoice choice{nullptr, {.options = read_options(line)}, {}};
  if (line.either("backend", "adapter") == "backend") {
    choice.launch.backend = line.required("backend");
    choice.backend = &find_backend(choice.launch.backend);
    choice.settings.argv = adapter_command(*choice.backend, line.one("python"));
  } else {
    if (line.has("python"))
      refuse("--python goes with --backend; name it in the --adapter command");
    choice.launch.adapter = line.required("adapter");
    choice.settings.argv = {"/bin/sh", "-c", choice.launch.adapter};
  }
  choice.settings.options = choice.launch.options;
  choice.settings.timeout = Seconds(line.seconds("timeout", patience.call));
  choice.settings.start_timeout = Seconds(line.seconds("start-timeout", patience.start));
  choice.settings.most_mib = line.whole("memory-limit", 1, INT32_MAX);
  return choice;
}

Examiner AdapterChoice::start() const {
  try {
    return Examiner(settings);
  } catch (const Untestable& cause) {
    did_not_start(cause);
  }
}

void AdapterChoice::did_not_start(const Untestable& cause) const {
  if (backend == nullptr) throw Untestable(text("the adapter did not start: ", cause.what()));
  const std::string account = text(backend->name, " did not start: ", cause.what());
  const auto said = [&](std::string_view words) {
    return account.find(words) != std::string::npos;
  };
  if (std::ranges::none_of(signs_of_absence, said)) throw Untestable(account);
  const std::string cure =
      backend->runs == Backend::Runs::as_program
          ? text("run this in tensorproof's source folder:\n  ", install_command(*backend))
          : text("run\n  ", settings.argv.front(), " -m ", install_command(*backend),
                 "\nor name an interpreter that has it with --python.");
  throw Untestable(text(account, "\nIf it is not installed, ", cure));
}

std::set<Mode> declared_modes(const Hello& hello) {
  std::set<Mode> modes;
  for (const Mode mode : every<Mode>()) {
    if (std::ranges::count(hello.modes, name(mode)) > 0) modes.insert(mode);
  }
  return modes;
}

std::vector<std::string> read_variants(const CommandLine& line, const Hello& hello) {
  const std::set<std::string> wanted = line.listed("variant");
  for (const std::string& variant : wanted) {
    if (std::ranges::count(hello.variants, variant) == 0) {
      refuse(hello.name, " has no variant ", in_quotes(variant),
             suggestion(variant, hello.variants));
    }
  }
  std::vector<std::string> variants = hello.variants;
  std::erase_if(variants,
                [&](const std::string& one) { return !wanted.empty() && !wanted.contains(one); });
  return variants;
}

}  // namespace tensorproof
