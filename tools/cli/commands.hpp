// The commands. Each is collective, and throws the same `Error` on every rank.
#pragma once

#include "tools/cli/arguments.hpp"
#include "tools/cli/launch.hpp"

namespace tegula::cli {

void run_qr(const Launch& launch, const Context& context, const Arguments& args);
void run_solve(const Launch& launch, const Context& context, const Arguments& args);
void run_eigh(const Launch& launch, const Context& context, const Arguments& args);
void run_svd(const Launch& launch, const Context& context, const Arguments& args);
void run_polar(const Launch& launch, const Context& context, const Arguments& args);
void run_function(const Launch& launch, const Context& context, const Arguments& args);
void run_pivoted_cholesky(const Launch& launch, const Context& context, const Arguments& args);
void run_info(const Launch& launch, const Context& context, const Arguments& args);
void run_plan(const Launch& launch, const Arguments& args);

/// Any of the first four, where A is a batch. Writes what it can before it throws for the matrices that failed.
void run_on_batch(const Launch& launch, const Context& context, const Arguments& args, const FileInfo& a);

}  // namespace tegula::cli
