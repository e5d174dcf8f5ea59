#include "tiles/io/manifest.hpp"

#include <fmt/format.h>
#include <zlib.h>
#include <nlohmann/json.hpp>

#include <tegula/error.hpp>

#include "tiles/io/input_file.hpp"
#include "tiles/io/messages.hpp"

namespace tegula::detail::formats {
namespace {

constexpr auto manifest_format = "tegula-factorization";
constexpr Index manifest_version = 1;
constexpr std::size_t longest_manifest = 16 << 10;

/// Of the compact text, with the keys in order.
std::uint32_t crc_of(const nlohmann::json& object) {
  const std::string text = object.dump();
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

}  // namespace

std::string Manifest::text() const {
  nlohmann::json object{{"format", manifest_format},
                        {"version", manifest_version},
                        {"kind", kind},
                        {"type", type},
                        {"method", method},
                        {"numbers", numbers},
                        {"arrays", nlohmann::json::object()}};
  for (const auto& [name, a] : arrays)
    object["arrays"][name] = {{"file", a.file}, {"rows", a.rows}, {"cols", a.cols}, {"checksum", a.checksum}};
  const std::uint32_t crc = crc_of(object);
  object["crc32"] = crc;
  return object.dump(2) + '\n';
}

Manifest Manifest::parse(const std::string& text, const std::filesystem::path& path) try {
  nlohmann::json object = nlohmann::json::parse(text);
  if (!object.is_object() || object.value("format", nlohmann::json()) != manifest_format)
    fail(path, "this is not the manifest of a factorization");
  if (const auto version = object.at("version").get<Index>(); version > manifest_version)
    fail(path, fmt::format("its format has version {}, and this Tegula reads up to {}", version, manifest_version));
  const auto crc = object.at("crc32").get<std::uint32_t>();
  object.erase("crc32");
  if (crc != crc_of(object)) fail(path, "it is damaged: its checksum is wrong");

  Manifest manifest{object.at("kind"), object.at("type"), object.at("method"), object.at("numbers")};
  for (const auto& [name, a] : object.at("arrays").items()) {
    const Array& array = manifest.arrays[name] = {a.at("file"), a.at("rows"), a.at("cols"), a.at("checksum")};
    if (array.file.find('/') != std::string::npos || !array.file.ends_with(".npy"))
      fail(path, fmt::format("it is damaged: {} is no .npy file of its folder", excerpt(array.file)));
  }
  return manifest;
} catch (const nlohmann::json::exception&) {
  fail(path, "it is damaged: it is not JSON, or lacks a member");
}

std::string Manifest::read_text(const std::filesystem::path& path) {
  std::string text(longest_manifest, '\0');
  text.resize(InputFile(path).read(text));
  return text;
}

std::optional<Manifest> Manifest::replaced(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return std::nullopt;
  const std::string text = read_text(path);
  if (text.find(manifest_format) == std::string::npos)
    fail(path, "this is not the manifest of a factorization, so it is not replaced");
  try {
    return parse(text, path);
  } catch (const FileError&) {
    return std::nullopt;
  }
}

}  // namespace tegula::detail::formats
