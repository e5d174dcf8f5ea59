#include "runtime/comm/message_check.hpp"

#include <fmt/format.h>

#include <array>

#include "runtime/digest.hpp"

namespace tegula::detail {
namespace {

Index digest_of_read(const char* task, const Patch& window) {
  const Shape tile = window.tile->shape();
  return Digest()
      .add(std::string_view(task), tile.rows, tile.cols, window.tile->element())
      .add(window.row, window.col, window.rows, window.cols)
      .value();
}

}  // namespace

void announce_read(Communicator& ranks, const char* task, const Patch& window, int reader, bool is_sent) {
  const auto [number, version] = window.tile->label();
  std::array<Index, 4> header{digest_of_read(task, window), number, version, is_sent ? 1 : 0};
  ranks.pass_header(header, true, reader);
}

bool check_read(Communicator& ranks, const char* task, const Patch& window, int from, GraphState& state) {
  std::array<Index, 4> header{};
  ranks.pass_header(header, false, from);
  const auto [read, number, version, is_sent] = header;
  Tile::Label& label = window.tile->label();
  const auto fault = [&](std::string_view what) {
    return fmt::format("internal error: {} on rank {} reads a tile of rank {}, {}", task, ranks.rank(), window.owner(),
                       what);
  };
  // Workspace may stand in for a tile of a matrix.
  if (read != digest_of_read(task, window) || (number != label.number && label.number >= 0))
    ranks.abort(fault("which is at another task or tile").c_str());

  const bool has_copy = window.tile->defined();
  if (has_copy && label.version != version) {
    state.fail({Failure::Kind::other, fault(fmt::format("and has version {} for {}", label.version, version))});
  } else if (has_copy == (is_sent != 0)) {
    state.fail({Failure::Kind::other, fault("and only one of them has dropped the copy")});
  }
  label.version = version;
  return is_sent != 0;
}

}  // namespace tegula::detail
