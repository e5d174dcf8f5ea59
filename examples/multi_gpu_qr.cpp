// The QR of a matrix that the program keeps on its GPUs, with a block of rows on each. The argument is its rows per
// GPU.
#include <cuda_runtime_api.h>

#include <cmath>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include <tegula/tegula.hpp>

namespace tg = tegula;

int main(int argc, char** argv) try {
  const tg::Index rows = argc > 1 ? std::stoll(argv[1]) : 200000;
  constexpr tg::Index cols = 32;
  const tg::Context ctx;
  if (ctx.gpus() == 0) throw std::runtime_error("this example needs a GPU");

  std::vector<std::shared_ptr<void>> memory;
  std::vector<tg::Shard<double>> shards;
  for (const int id : ctx.gpu_ids()) {
    void* data = nullptr;
    if (cudaSetDevice(id) != cudaSuccess || cudaMalloc(&data, sizeof(double) * rows * cols) != cudaSuccess)
      throw std::runtime_error("no memory on GPU " + std::to_string(id));
    memory.emplace_back(data, cudaFree);
    shards.push_back({static_cast<double*>(data), rows, cols, rows});
  }
  const auto a = tg::sharded_view(ctx, shards, tg::Split::rows);
  tg::copy(tg::random<double>(ctx, a.rows(), cols), a);
  const double before = tg::norm(a);

  const auto f = tg::qr(tg::overwrite(a));
  const bool kept = std::abs((tg::norm(f.r()) / before) - 1) < 1e-12;
  std::cout << f.report().method << " on " << ctx.gpus() << " GPUs: |R| " << (kept ? "=" : "!=") << " |A|\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
