// Failures of one rank that the others cannot be told of. Each must end the job with a message, where it would hang.
#include <cstdlib>
#include <new>
#include <string_view>
#include <thread>

#include <tegula/mpi.hpp>

namespace {

thread_local bool exhausted = false;

void run_out_of_memory() {
  bool armed = false;
  const auto exhaust = [&](const tegula::Progress&) { exhausted = armed; };
  const tegula::Context context(MPI_COMM_WORLD, {.gpus = 0, .progress = exhaust, .progress_seconds = 0});
  const auto a = tegula::random<double>(context, 64, 64, 1, {8});
  armed = context.rank() == 1;
  (void)tegula::lu(a);
}

void overlap_two_calls() {
  const tegula::Context other(MPI_COMM_WORLD, {.gpus = 0});
  const auto intrude = [&](const tegula::Progress&) {
    const std::jthread beside([&] { (void)tegula::identity<double>(other, 9, 9); });
  };
  (void)tegula::identity<double>(
      tegula::Context(MPI_COMM_WORLD, {.gpus = 0, .progress = intrude, .progress_seconds = 0}), 9, 9);
}

}  // namespace

void* operator new(std::size_t bytes) {
  void* const block = exhausted ? nullptr : std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  try {
    std::string_view(argv[1]) == "threads" ? overlap_two_calls() : run_out_of_memory();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): as a host that goes on.
  }
  MPI_Finalize();
}
