#include "tools/cli/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <set>
#include <string>
#include <string_view>
#include <system_error>

namespace tegula::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 7> extensions{".mtx", ".mm", ".npy", ".csv", ".tsv", ".txt", ".dat"};

std::string lower_case_extension(const fs::path& path) {
  std::string extension = path.extension().string();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

bool has_gzip_name(const fs::path& path) { return lower_case_extension(path) == ".gz"; }

/// Why `path`, which leads to `target`, cannot be written; empty if nothing is seen to stand in the way.
std::string obstacle(const fs::path& path, const fs::path& target, bool is_matrix) {
  const auto cannot = [](std::string_view action) {
    return fmt::format("cannot {}: {}", action, std::generic_category().message(errno));
  };
  std::error_code unknown;
  if (fs::is_directory(target, unknown)) return "this is a directory, not a file";
  if (has_gzip_name(path)) return "compressed files are read but not written; leave out .gz, and run gzip after";
  if (is_matrix && std::ranges::count(extensions, lower_case_extension(path)) == 0) {
    return fmt::format("unknown extension; use one of {}", fmt::join(extensions, " "));
  }
  // A result is written beside its target and renamed, so the folder must be writable even if the file is.
  if (::access((target.parent_path() / ".").c_str(), W_OK | X_OK) != 0) return cannot("create");
  if (::access(target.c_str(), W_OK) != 0 && errno != ENOENT) return cannot("replace");
  return {};
}

std::string first_objection(const Arguments& args) {
  std::set<fs::path> targets;
  for (const Output* named : {&args.q, &args.r, &args.perm, &args.x, &args.values, &args.vectors, &args.u, &args.vh,
                              &args.h, &args.l, &args.trace}) {
    const Output& output = *named;
    if (!output) continue;
    std::error_code error;
    const fs::path target = fs::weakly_canonical("." / *output, error);
    std::string reason = error ? "cannot create: " + error.message() : obstacle(*output, target, named != &args.trace);
    if (reason.empty() && !targets.insert(target).second) reason = "this file is named for two results";
    const auto is_target = [&](const fs::path& input) { return fs::equivalent(input, target, error); };
    if (named == &args.trace && (is_target(args.a) || is_target(args.b) || is_target(args.start)))
      reason = "the trace would replace an input";
    if (!reason.empty()) return fmt::format("{}: {}", output->string(), reason);
  }
  return {};
}

}  // namespace

FileInfo inspect_input(const Launch& launch, const Context& context, const fs::path& path) {
  FileInfo info = inspect(context, path);
  for (const std::string& note : info.notes) launch.say(fmt::format("note: {}: {}", path.string(), note));
  return info;
}

FileInfo inspect_matrix(const Launch& launch, const Context& context, const fs::path& path) {
  FileInfo info = inspect_input(launch, context, path);
  if (info.count)
    throw InvalidArgument(fmt::format("{} holds a batch, which this command does not take", path.string()));
  return info;
}

bool is_npy(const fs::path& path) { return lower_case_extension(has_gzip_name(path) ? path.stem() : path) == ".npy"; }

bool holds_vector(const fs::path& path, const FileInfo& info) {
  return info.vector || (info.cols == 1 && !is_npy(path));
}

void check_outputs(const Launch& launch, const Arguments& args) {
  // Rank 0 makes each file, and the others may not see its file system.
  const std::string objection = launch.broadcast(launch.is_root() ? first_objection(args) : "");
  if (!objection.empty()) throw FileError(objection);
}

}  // namespace tegula::cli
