#include "job.hpp"

#include "device.hpp"

namespace bench {

Problem::Problem(const Platform& where, Type entry_type, Shape size)
    : platform(where),
      type(entry_type),
      shape(size),
      count(platform.options.job->batched ? platform.options.count : 1),
      a(platform.options.job->harmonic ? RandomMatrix::harmonic(type, shape.rows, platform.options.job->structure)
                                       : RandomMatrix(type, shape, platform.options.job->structure)),
      b(type, shape, Structure::positive_definite, 3),
      x(random_vector(type, shape.cols, 1)),
      ax(a.times(platform.ranks, x)) {
  if constexpr (with_cuda) {
    if (platform.on_device()) device_a = upload(a);
    if (platform.on_device() && platform.options.job->generalized) device_b = upload(b);
  }
}

double Problem::error_unit() const {
  const auto order = static_cast<double>(std::max(shape.rows, shape.cols));
  return std::min(order, 100 * std::sqrt(order)) * epsilon(type);
}

double Problem::error_of_product(const Vector& y) const { return norm(difference(y, ax)) / (norm(ax) * error_unit()); }

std::vector<Index> capped(std::vector<Index> values, Index limit) {
  if (std::erase_if(values, [limit](Index value) { return value >= limit; }) > 0) values.push_back(limit);
  return values;
}

}  // namespace bench
