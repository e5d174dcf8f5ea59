// The factors of a step's update C -= X Y^H.
//
// Each block of a panel serves many products, so it is brought once into the format that they read fastest, and only
// that copy travels. Where the `Schedule` packs panels, that is the format of `codelets/cpu/packed.hpp`. Nothing but
// this file and the codelets looks at it.
#pragma once

#include <vector>

#include "algorithms/parts/broadcast.hpp"
#include "algorithms/parts/panel_strips.hpp"
#include "codelets/blas/triangular.hpp"
#include "tiles/loops/step.hpp"

namespace tegula::detail {

/// Some rows of a panel.
template <Scalar T>
struct PanelBlock {
  Window<T> data;
  Range rows;        ///< Of op(data), or of what was packed into it.
  Op op = Op::none;  ///< None or the adjoint.
  bool packed = false;
  Precision precision = Precision::full;  ///< That of its products.
  bool exchanged = false;                 ///< Whether it stands for [W, V], and holds [V, W]. Only as a packed Y.
};

/// Solves for B in place. Returns B from the right, and B^H from the left, for products that run before B is written
/// again.
template <Scalar T>
PanelBlock<T> trsm(Queue queue, TriangularAction action, const Window<T>& a, const Window<T>& b);

/// op(C) -= X Y^H.
template <Scalar T>
void gemm(Queue queue, const PanelBlock<T>& x, const PanelBlock<T>& y, const Window<T>& c, Op op = Op::none);

/// C -= X Y^H on and below the diagonal. The rest of C may change.
template <Scalar T>
void gemmt(Queue queue, const PanelBlock<T>& x, const PanelBlock<T>& y, const Window<T>& c);

/// op(C) -= X X^H, in the lower triangle.
template <Scalar T>
void herk(Queue queue, const PanelBlock<T>& x, const Window<T>& c, Op op);

/// C -= X Y^H on and below the diagonal, for X = [V, W] and the first rows of Y = [W, V].
template <Scalar T>
void her2k(Queue queue, const PanelBlock<T>& x, const PanelBlock<T>& y, const Window<T>& c);

/// A column of blocks. It is freed, with all its copies, when it goes and its tasks have run.
template <Scalar T>
class Panel {
 public:
  /// For blocks of workspace.
  explicit Panel(Queue queue) : queue_(queue) {}
  /// For blocks of the step's columns of op(A).
  Panel(const Step& k, const OpView<T>& a, Precision precision);

  // The blocks are added from the top down.
  void add(Range rows, const Window<T>& block);
  /// Adds [W, V], if the last block of `vw` is [V, W]. Where products can read that instead, only one copy is packed
  /// and sent.
  void add_exchanged(Range rows, const Window<T>& wv, const Panel& vw);
  /// Solves for a block in place, and adds the result.
  void trsm(Range rows, TriangularAction action, const Window<T>& a, const Window<T>& b);

  /// Sends each block along a tree, to the ranks of the rectangles `readers(its rows)...`.
  void broadcast(const auto&... readers) const {
    if (!needs_trees(queue_.graph())) return;
    for (const auto& [rows, block] : blocks_) detail::broadcast(queue_, block.data, readers(rows)...);
  }

  /// The same for two panels with the same rows. A tile that they share goes along one tree.
  void broadcast_with(const Panel& other, const auto& readers, const auto& its_readers) const {
    for (std::size_t k = 0; k < blocks_.size() && needs_trees(queue_.graph()); ++k) {
      const auto& [rows, block] = blocks_[k];
      if (const Patch& its = other.blocks_[k].second.data; its.tile == block.data.tile) {
        detail::broadcast(queue_, its, readers(rows), its_readers(rows));
      } else {
        detail::broadcast(queue_, block.data, readers(rows));
        detail::broadcast(queue_, its, its_readers(rows));
      }
    }
  }

  /// Rows within one block. Those of a block that was left out are good only for tasks of other ranks.
  [[nodiscard]] PanelBlock<T> operator()(Range rows) const;
  [[nodiscard]] auto owners() const {
    return [this](Range rows) {
      const auto* const found = find(rows);
      return found == nullptr ? -1 : found->second.data.owner();
    };
  }

 private:
  using Entry = std::pair<Range, PanelBlock<T>>;
  [[nodiscard]] const Entry* find(Range rows) const;

  Queue queue_;
  Precision precision_ = Precision::full;
  bool in_place_ = true;  ///< Whether the products may read a block where it lies.
  std::vector<Entry> blocks_;
  Window<T> other_ = elsewhere<T>();
};

/// The step's columns of A from the diagonal down, to be factored: a copy, unless one task can work where they lie.
template <Scalar T>
PanelStrips<T> strips_of(const Step& k, const Tiled<T>& a, tuning::Bundle strip);

/// A panel (L1; L2) that has been factored in strips, with a square L1.
template <Scalar T>
class FactoredPanel {
 public:
  FactoredPanel(Queue queue, const PanelStrips<T>& strips, Precision precision);

  [[nodiscard]] const Window<T>& top() const { return top_; }

  /// Sends it along the rows of a C that has the panel's.
  void broadcast(Queue queue, const Tiled<T>& c) const;

  /// C2 -= L2 Y^H, for a C that `PanelStrips::columns_to_update` has given.
  void gemm(Queue queue, const PanelBlock<T>& y, const Tiled<T>& c) const;

 private:
  Window<T> top_;
  std::vector<std::pair<Ranges, PanelBlock<T>>> groups_;
};

}  // namespace tegula::detail
