#include "memory_meter.hpp"

#include <malloc.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <string_view>

namespace bench {
namespace {

double status_bytes(std::string_view field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(field)) return 1024 * std::stod(line.substr(field.size()));
  return 0;
}

bool reset_peak() {
  malloc_trim(0);  // Freed memory that stayed resident could be used again unseen.
  std::ofstream file("/proc/self/clear_refs");
  return static_cast<bool>(file << "5" << std::flush);
}

}  // namespace

MemoryMeter::MemoryMeter()
    : reset_(reset_peak()), resident_(status_bytes("VmRSS:")), from_files_(status_bytes("RssFile:")) {}

std::optional<double> MemoryMeter::peak() const {
  if (!reset_ || resident_ == 0) return std::nullopt;
  const double code_paged_in = status_bytes("RssFile:") - from_files_;
  return std::max(status_bytes("VmHWM:") - resident_ - code_paged_in, 0.0);
}

}  // namespace bench
