// What happens when a shared library that holds kernels is closed.
#include <link.h>

#include <algorithm>

#include <sheaf/detail/library.hpp>

#include "core/object/registry.hpp"
#include "core/process/root.hpp"
#include "core/process/shutdown.hpp"
#include "core/program/kernel_names.hpp"
#include "core/schedule/programs.hpp"
#include "core/schedule/timelines.hpp"
#include "core/schedule/waits.hpp"

namespace sheaf::detail {
namespace {

// Empty for the program itself, which is never unmapped.
Library library_at(const void* address) {
  struct Search {
    const void* address;
    Library found;
  } search{address, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* data) {
        auto& state = *static_cast<Search*>(data);
        Library library{UINTPTR_MAX, 0};
        for (int index = 0; index < info->dlpi_phnum; ++index) {
          const ElfW(Phdr) & segment = info->dlpi_phdr[index];
          if (segment.p_type != PT_LOAD) continue;
          library.begin = std::min<std::uintptr_t>(library.begin, info->dlpi_addr + segment.p_vaddr);
          library.end = std::max<std::uintptr_t>(library.end, info->dlpi_addr + segment.p_vaddr + segment.p_memsz);
        }
        if (!library.contains(state.address)) return 0;
        if (*info->dlpi_name != '\0') state.found = library;
        return 1;
      },
      &search);
  return search.found;
}

void finish_work(const Library& library) {
  for (Timeline& timeline : timelines()) {
    const Point last = timeline.last_using(library);
    if (!last) continue;
    if (!wait_if_runnable(last, never)) {
      timeline.cancel_using(library);
    } else if (!Command::is_releasing()) {
      timeline.wait_until_released(0, last.ticket);
    }
  }
}

}  // namespace

void close_library(const void* address) noexcept {
  // At exit nothing is unmapped, and threads that outlive `main` may still be launching its kernels.
  if (is_exiting()) return;
  const Library library = library_at(address);
  if (!library.contains(address)) return;
  kernel_names::withdraw(library);
  if (checker) checker->closing_library();
  if (Root::if_started() == nullptr) return;
  finish_work(library);
  registry_of<Context>().for_each([&](Context& context) { context.withdraw(library); });
  close_programs(library);
}

}  // namespace sheaf::detail
