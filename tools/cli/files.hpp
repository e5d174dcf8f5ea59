// What can be learnt about a command's files before any work is done.
#pragma once

#include <filesystem>

#include <tegula/io.hpp>

#include "tools/cli/arguments.hpp"
#include "tools/cli/launch.hpp"

namespace tegula::cli {

/// Reads a header, and says what the reader will skip or assume. Collective.
FileInfo inspect_input(const Launch& launch, const Context& context, const std::filesystem::path& path);

/// The same for one that must not be a batch.
FileInfo inspect_matrix(const Launch& launch, const Context& context, const std::filesystem::path& path);

/// Whether a file holds a vector: a 1-D array, or one column in a format that cannot tell that from a matrix.
bool holds_vector(const std::filesystem::path& path, const FileInfo& info);

/// Whether a file can hold three dimensions.
bool is_npy(const std::filesystem::path& path);

/// Throws `FileError` for an output that plainly cannot be written, or that is named twice. Collective.
void check_outputs(const Launch& launch, const Arguments& args);

}  // namespace tegula::cli
