// Keeps what drivers and hipRTC have built on disk, for later runs and other processes.
//
// It is only ever a saving: whatever goes wrong, `load` finds nothing and `store` keeps nothing. An entry holds its
// whole key and a checksum, and appears by renaming, so one that is damaged, half written or another key's is never
// returned.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace sheaf::detail {

class ProgramCache {
 public:
  // With no directory or a limit of zero it is off.
  ProgramCache(const std::filesystem::path& root, std::uint64_t limit_bytes);
  // As SHEAF_CACHE_DIR and SHEAF_CACHE_MIB say.
  static ProgramCache from_environment();

  bool is_on() const { return !directory_.empty(); }
  std::optional<std::string> load(std::string_view key) const;
  // Makes room by removing the entries that have gone unused the longest.
  void store(std::string_view key, std::string_view program) const;

 private:
  std::filesystem::path path_of(std::string_view key) const;
  void trim() const;

  std::filesystem::path directory_;
  std::uint64_t limit_bytes_;
};

}  // namespace sheaf::detail
