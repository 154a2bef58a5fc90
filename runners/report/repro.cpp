#include "runners/report/repro.hpp"

#include <array>
#include <system_error>

#include "runners/report/repro_script.hpp"
#include "schemas/suite.hpp"

namespace tensorproof {
namespace {

constexpr std::string_view command_file = "run.sh";

/// Both kinds of repro say this in their first lines.
constexpr std::string_view repro_mark = " while the bug stands.";

std::string shell_word(std::string_view word) {
  std::string out = "'";
  for (const char c : word) out += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return out + "'";
}

/// The command, up to the suite's folder.
std::string run_command(const Launch& launch, const std::string& variant) {
  std::string command = launch.backend.empty() ? " run --adapter " + shell_word(launch.adapter)
                                               : " run --backend " + shell_word(launch.backend);
  for (const auto& [key, value] : launch.options)
    command += " --option " + shell_word(text(key, "=", value));
  return command + " --variant=" + shell_word(variant) +
         " --strict --out \"$(mktemp -d)\" --suite ";
}

}  // namespace

void require_own_repro(const Path& folder, const std::string& stem) {
  const std::string script = stem + ".py";
  const std::string command = text(stem, "/", command_file);
  require_own(folder, std::array{MarkedFile{script, repro_mark}, MarkedFile{command, repro_mark}});
}

Repro write_repro(const Path& folder, const std::string& stem, const ResultsHeader& header,
                  const ResultRow& row) {
  if (auto script = repro_script(header, row)) {
    write_file(folder / (stem + ".py"), *script);
    return {stem + ".py", std::move(*script), true};
  }
  const SuiteWriter suite(folder / stem);
  suite.finish(suite.write("case", [&](const CaseSink& sink) { sink(*row.vector); }, true));
  const std::string command = run_command(header.launch, row.variant);
  write_file(
      folder / stem / command_file,
      text("#!/bin/sh\n# Exits with status 1 while the bug stands. The adapter's command is the "
           "one\n",
           "# that the results record: read it first, and start this where that run started.\n",
           R"(exec "${TENSORPROOF:-tensorproof}")", command, R"sh("$(dirname "$0")")sh", "\n"));
  return {stem, text("tensorproof", command, shell_word(stem), "\n"), false};
}

void remove_repro(const Path& path) {
  if (is_directory(path)) {
    SuiteWriter(path).remove();
    remove(path / command_file);
  }
  std::error_code holds_other_files;
  remove(path, holds_other_files);
}

}  // namespace tensorproof
