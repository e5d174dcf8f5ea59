// The arrays and numbers of a saved factorization, by their names. All of this is collective.
//
// Each save gives its files new names, and then replaces the manifest. So the old files count until the new are whole.
#pragma once

#include <filesystem>
#include <vector>

#include <tegula/matrix.hpp>
#include <tegula/report.hpp>

#include "tiles/io/manifest.hpp"

namespace tegula::detail {

class FolderWriter {
 public:
  FolderWriter(const Context& context, std::filesystem::path folder, std::string kind, Type type, const Report& report);
  /// Takes back what has not been committed.
  ~FolderWriter();
  FolderWriter(const FolderWriter&) = delete;
  FolderWriter& operator=(const FolderWriter&) = delete;
  FolderWriter(FolderWriter&&) = delete;
  FolderWriter& operator=(FolderWriter&&) = delete;

  template <Scalar T>
  void matrix(const std::string& name, const View<const T>& a);
  /// Of scalars or whole numbers. An empty one is left out.
  template <class V>
  void vector(const std::string& name, const std::vector<V>& values);
  void number(const std::string& name, Index value) { manifest_.numbers[name] = value; }

  void commit();

 private:
  std::filesystem::path add(const std::string& name, Index rows, Index cols, std::uint32_t checksum);

  Context context_;
  std::filesystem::path folder_;
  std::string suffix_;
  bool made_folder_ = false;
  formats::Manifest manifest_;
  std::optional<formats::Manifest> replaced_;
};

class FolderReader {
 public:
  FolderReader(const Context& context, const std::filesystem::path& folder, std::string_view kind, Type type);

  [[nodiscard]] bool has(const std::string& name) const { return manifest_.arrays.contains(name); }
  template <Scalar T>
  [[nodiscard]] Matrix<T> matrix(const std::string& name, const Distribution& distribution) const;
  /// It must have `count` entries, or none if it is `optional`.
  template <class V>
  [[nodiscard]] std::vector<V> vector(const std::string& name, Index count, bool optional = false) const;
  [[nodiscard]] Index length(const std::string& name) const { return has(name) ? manifest_.arrays.at(name).rows : 0; }
  [[nodiscard]] bool has_number(const std::string& name) const { return manifest_.numbers.contains(name); }
  [[nodiscard]] Index number(const std::string& name) const;
  [[nodiscard]] const std::string& method() const { return manifest_.method; }

  /// Throws `FileError` unless what was read fits together.
  void expect(bool fits, std::string_view what) const;

 private:
  Context context_;
  std::filesystem::path folder_;  ///< Rank 0's.
  formats::Manifest manifest_;
};

}  // namespace tegula::detail
