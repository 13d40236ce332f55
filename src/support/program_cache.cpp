#include "support/program_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <vector>

#include "support/error.hpp"
#include "support/text.hpp"

namespace sheaf::detail {
namespace {

namespace fs = std::filesystem;

// Another layout of entries gets another directory. Nothing outside it is ever removed.
constexpr const char* versioned_directory = "programs-v1";
constexpr unsigned default_mebibytes = 512;

// The key and the program follow it.
struct EntryHeader {
  std::uint64_t key_bytes;
  std::uint64_t checksum;  // Of the program.
};

std::uint64_t hash_of(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

fs::path directory_in(const char* variable, const char* below) {
  const char* value = secure_getenv(variable);
  return value != nullptr && *value != '\0' ? fs::absolute(value) / below : fs::path();
}

}  // namespace

ProgramCache::ProgramCache(const fs::path& root, std::uint64_t limit_bytes) : limit_bytes_(limit_bytes) {
  if (!root.empty() && limit_bytes != 0) directory_ = root / versioned_directory;
}

ProgramCache ProgramCache::from_environment() {
  const std::string limit = setting("SHEAF_CACHE_MIB");
  const std::optional<unsigned> mebibytes = limit.empty() ? default_mebibytes : parse_count(limit);
  if (!mebibytes) throw Error(Fault::configuration, "SHEAF_CACHE_MIB is '" + limit + "', which is not a whole number");
  fs::path root;
  try {
    root = directory_in("SHEAF_CACHE_DIR", "");
    if (root.empty()) root = directory_in("XDG_CACHE_HOME", "sheaf");
    if (root.empty()) root = directory_in("HOME", ".cache/sheaf");
  } catch (const fs::filesystem_error&) {
    root.clear();  // The working directory has been removed.
  }
  return {root, std::uint64_t{*mebibytes} << 20};
}

fs::path ProgramCache::path_of(std::string_view key) const { return directory_ / std::to_string(hash_of(key)); }

std::optional<std::string> ProgramCache::load(std::string_view key) const {
  if (!is_on()) return std::nullopt;
  const fs::path path = path_of(key);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  const std::size_t program_start = sizeof(EntryHeader) + key.size();
  if (error || size < program_start || size > limit_bytes_) return std::nullopt;

  std::string entry(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(entry.data(), std::ssize(entry))) return std::nullopt;
  EntryHeader header{};
  std::memcpy(&header, entry.data(), sizeof header);
  if (header.key_bytes != key.size() || entry.compare(sizeof header, key.size(), key) != 0) return std::nullopt;
  entry.erase(0, program_start);
  if (hash_of(entry) != header.checksum) return std::nullopt;
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return entry;
}

void ProgramCache::store(std::string_view key, std::string_view program) const {
  const EntryHeader header{key.size(), hash_of(program)};
  if (!is_on() || sizeof header + key.size() + program.size() > limit_bytes_) return;
  std::error_code error;
  // Entries are code that will be run, so nobody else may write them.
  if (fs::create_directories(directory_, error)) fs::permissions(directory_, fs::perms::owner_all, error);

  std::string draft = directory_ / "draft-XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return;
  const auto put = [file](const void* bytes, std::size_t size) {
    return write(file, bytes, size) == static_cast<ssize_t>(size);
  };
  const bool is_whole =
      put(&header, sizeof header) && put(key.data(), key.size()) && put(program.data(), program.size());
  if (close(file) != 0 || !is_whole || rename(draft.c_str(), path_of(key).c_str()) != 0) unlink(draft.c_str());
  trim();
}

// Other processes may be doing the same, so any file may have gone by now.
void ProgramCache::trim() const {
  struct Entry {
    fs::file_time_type used;
    std::uint64_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(directory_, error), end; !error && file != end; file.increment(error)) {
    std::error_code gone;
    const std::uintmax_t bytes = file->file_size(gone);
    if (!gone) entries.push_back({file->last_write_time(gone), bytes, file->path()});
  }
  std::ranges::sort(entries, std::greater<>{}, &Entry::used);
  std::uint64_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > limit_bytes_) fs::remove(entry.path, error);
  }
}

}  // namespace sheaf::detail
