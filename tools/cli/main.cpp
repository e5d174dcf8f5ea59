// The tegula command: runs what was asked for, and turns a failure into a message and an exit status.
#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>
#include <tuple>

#include "tools/cli/commands.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/interruption.hpp"
#include "tools/cli/progress.hpp"

namespace tegula::cli {
namespace {

constexpr int done = 0;
constexpr int no_answer = 1;
constexpr int bad_input = 2;
constexpr int out_of_resources = 3;

int status_of(const Error& error) {
  if (dynamic_cast<const NumericalError*>(&error) != nullptr) return no_answer;
  if (dynamic_cast<const InvalidArgument*>(&error) != nullptr) return bad_input;
  if (dynamic_cast<const FileError*>(&error) != nullptr) return bad_input;
  return out_of_resources;
}

void run_routine(const Launch& launch, const Context& context, const Arguments& args) {
  switch (args.command) {
    case Command::qr: run_qr(launch, context, args); break;
    case Command::solve: run_solve(launch, context, args); break;
    case Command::eigh: run_eigh(launch, context, args); break;
    case Command::svd: run_svd(launch, context, args); break;
    case Command::polar: run_polar(launch, context, args); break;
    case Command::function: run_function(launch, context, args); break;
    case Command::pivoted_cholesky: run_pivoted_cholesky(launch, context, args); break;
    default: run_info(launch, context, args);
  }
}

void run_command(const Launch& launch, const Arguments& args) {
  if (args.command == Command::plan) return run_plan(launch, args);
  check_outputs(launch, args);
  ContextOptions options = args.context;
  options.progress = progress_display(launch, args.progress);
  options.trace = args.trace.has_value();
  const Context context = launch.context(options);
  const Interruption interruption(context);
  try {
    run_routine(launch, context, args);
  } catch (const NumericalError&) {
    if (args.trace) write_trace(context, *args.trace);
    throw;
  }
  if (args.trace) write_trace(context, *args.trace);
}

int run(int argc, const char* const* argv) {
  const Launch launch;
  try {
    if (const auto args = parse_arguments(launch, argc, argv)) run_command(launch, *args);
    launch.flush();
    return done;
  } catch (const Cancelled&) {
    launch.say("interrupted");
    return Interruption::status();
  } catch (const Error& error) {  // Only these are thrown on every rank.
    launch.say(error.what());
    return status_of(error);
  } catch (const std::bad_alloc&) {
    launch.abort("out of memory", out_of_resources);
  } catch (const std::exception& error) {
    launch.abort(error.what(), out_of_resources);
  }
}

}  // namespace
}  // namespace tegula::cli

int main(int argc, char** argv) {
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);     // A stdout that is over `ulimit -f` then fails like a full one.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);  // Streams that share one wait for each other.
  // A thread of OpenBLAS's that got no memory tries for ever, and that library's destructor would wait for it. This
  // handler runs before the destructor, but after MPICH's handler, without which its launcher kills the other ranks.
  static int status = tegula::cli::done;
  std::ignore = std::atexit([] {
    if (status == tegula::cli::out_of_resources) std::_Exit(status);
  });
  status = tegula::cli::run(argc, argv);
  if (status == tegula::cli::Interruption::status()) tegula::cli::Interruption::pass_on();
  return status;
}
