#include "backends/cpu/virtual_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "support/error.hpp"

namespace sheaf::detail::cpu {
namespace {

class HostVirtualMemory final : public backend::VirtualMemory {
 public:
  // Each block takes a file descriptor, so they should be few.
  std::size_t granularity(bool recommended) override { return recommended ? 2 << 20 : sysconf(_SC_PAGESIZE); }

  void* reserve_range(void* hint, std::size_t bytes) override {
    void* start = mmap(hint, bytes, PROT_NONE, nothing_mapped, -1, 0);
    require(start != MAP_FAILED, "reserve addresses");
    return start;
  }

  void free_range(void* start, std::size_t bytes) override { require(munmap(start, bytes) == 0, "free addresses"); }

  Block create_block(std::size_t bytes) override {
    // The system would promise more than it has.
    if (bytes / sysconf(_SC_PAGESIZE) > static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES))) {
      throw Error(Fault::out_of_memory, "the host does not have that much memory");
    }
    const int file = memfd_create("sheaf", MFD_CLOEXEC);
    require(file >= 0, "create physical memory");
    const bool is_sized = ftruncate(file, static_cast<off_t>(bytes)) == 0;
    if (!is_sized) close(file);
    require(is_sized, "create physical memory");
    return file;
  }

  void release_block(Block block) noexcept override { close(static_cast<int>(block)); }

  void map(void* start, std::size_t bytes, Block block, std::size_t offset) override {
    const int file = static_cast<int>(block);
    require(mmap(start, bytes, PROT_NONE, MAP_SHARED | MAP_FIXED, file, static_cast<off_t>(offset)) != MAP_FAILED,
            "map memory");
  }

  void unmap(void* start, std::size_t bytes) override {
    require(mmap(start, bytes, PROT_NONE, nothing_mapped | MAP_FIXED, -1, 0) != MAP_FAILED, "unmap memory");
  }

  void protect(void* start, std::size_t bytes, Access access) override {
    constexpr int rights[] = {PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
    require(mprotect(start, bytes, rights[static_cast<int>(access)]) == 0, "change the access to memory");
  }

 private:
  static constexpr int nothing_mapped = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

  static void require(bool has_succeeded, const char* action) {
    if (has_succeeded) return;
    throw Error(Fault::out_of_memory, std::string("the host could not ") + action + ": " + std::strerror(errno));
  }
};

}  // namespace

backend::VirtualMemory& host_virtual_memory() {
  static HostVirtualMemory stateless;
  return stateless;
}

}  // namespace sheaf::detail::cpu
