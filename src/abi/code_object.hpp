// A code object: what `sheaf++ --genco` and hipRTC make, and `hipModuleLoad` takes.
//
// It is this header and then a shared library of the host's, which has the kernels for every device, as any does.
#pragma once

#include <array>
#include <boost/crc.hpp>
#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::detail {

struct CodeObjectHeader {
  static constexpr std::array<char, 8> sheafs = {'S', 'H', 'E', 'A', 'F', 'C', 'O', '\n'};
  static constexpr std::uint32_t current_version = 1;

  std::array<char, 8> magic = sheafs;
  std::uint32_t version = current_version;
  std::uint32_t checksum = 0;  // Of the library.
  std::uint64_t library_bytes = 0;
};

inline std::uint32_t checksum_of(std::string_view library) {
  boost::crc_32_type sum;
  sum.process_bytes(library.data(), library.size());
  return sum.checksum();
}

inline std::string make_code_object(std::string_view library) {
  const CodeObjectHeader header{.checksum = checksum_of(library), .library_bytes = library.size()};
  return std::string(reinterpret_cast<const char*>(&header), sizeof(header)).append(library);
}

}  // namespace sheaf::detail
