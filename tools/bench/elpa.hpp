// ELPA's C interface, looked up at run time like the other peers. Everything here is collective.
#pragma once

#include <memory>
#include <string>

#include "scalapack.hpp"

namespace bench {

bool has_elpa(const Platform& platform);

/// A solver for f64 or c128 matrices that are laid out like `a`, of which every rank must hold a part.
class Elpa {
 public:
  /// It finds the vectors of the lowest `count` values, by a reduction in one or two `stages`.
  Elpa(const Platform& platform, const BlacsGrid& grid, const HostArray& a, Type type, Index count, int stages);

  /// Both triangles are read. `z` has the shape of `a`, and `values` has room for all.
  void values(HostArray& a, Buffer& values) const;
  void pairs(HostArray& a, Buffer& values, HostArray& z) const;
  void pairs(HostArray& a, HostArray& b, Buffer& values, HostArray& z) const;

 private:
  template <class... Args>
  void call(const std::string& symbol, Args... args) const;

  const Library& library_;
  std::string suffix_;
  std::shared_ptr<void> handle_;
};

}  // namespace bench
