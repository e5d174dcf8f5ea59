// A scratch folder, and files read into plain memory.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <tegula/error.hpp>

#include "tiles/io/format.hpp"

namespace tegula::detail::formats::test {

using Complex = std::complex<double>;

template <Scalar T>
using Rows = std::vector<std::vector<T>>;

/// Throws on an entry outside the matrix.
template <Scalar T>
class RowsSink final : public Sink<T> {
 public:
  explicit RowsSink(const Header& header) : rows(header.rows, std::vector<T>(header.cols)) {}

  void set(Index row, Index col, Order order, std::span<const T> values) override {
    for (const T value : values) {
      rows.at(row).at(col) = value;
      ++(order == Order::down_columns ? row : col);
    }
  }
  void add(Index row, Index col, T value) override { rows.at(row).at(col) += value; }

  Rows<T> rows;
};

template <Scalar T = double>
Rows<T> load(const std::filesystem::path& path) {
  const Header header = inspect(path);
  RowsSink<T> sink(header);
  read_entries<T>(path, header, sink);
  return std::move(sink.rows);
}

/// The message of the `FileError` that the call throws.
template <class Call>
std::string file_error(Call call) {
  try {
    call();
  } catch (const FileError& error) {
    return error.what();
  }
  return "no error";
}

template <Scalar T = double>
std::string load_error(const std::filesystem::path& path) {
  return file_error([&] { load<T>(path); });
}

inline std::string inspect_error(const std::filesystem::path& path) {
  return file_error([&] { inspect(path); });
}

inline std::string contents(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

/// The text of a bad file, and a part of the message that it must get.
struct Refusal {
  std::string text;
  std::string message;
};

class ScratchFolder : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "tegula-formats-XXXXXX";
    ASSERT_NE(::mkdtemp(name.data()), nullptr);
    folder_ = name;
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::filesystem::path path(std::string_view name) const { return folder_ / name; }

  [[nodiscard]] std::filesystem::path file(std::string_view name, std::string_view bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  [[nodiscard]] Index files_in_folder() const {
    return std::ranges::distance(std::filesystem::directory_iterator(folder_));
  }

  void expect_refusals(std::string_view name, std::initializer_list<Refusal> refusals) const {
    for (const auto& [text, message] : refusals) {
      EXPECT_THAT(load_error<Complex>(file(name, text)), testing::HasSubstr(message)) << text;
    }
  }

 private:
  std::filesystem::path folder_;
};

}  // namespace tegula::detail::formats::test
