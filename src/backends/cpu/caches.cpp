#include "backends/cpu/caches.hpp"

#include <bit>
#include <fstream>
#include <string>

#include "support/threads.hpp"

namespace sheaf::detail::cpu {

std::optional<std::uint64_t> reachable_cache_bytes(unsigned threads) {
  const std::vector<unsigned> processors = usable_processors();
  if (processors.empty()) return std::nullopt;
  const std::string folder = "/sys/devices/system/cpu/cpu" + std::to_string(processors.front()) + "/cache/index3/";
  std::uint64_t kibibytes = 0;
  std::ifstream(folder + "size") >> kibibytes;
  unsigned sharers = 0;
  std::ifstream map(folder + "shared_cpu_map");
  for (std::uint32_t word = 0; map >> std::hex >> word; map.ignore()) sharers += std::popcount(word);
  if (kibibytes == 0 || sharers == 0) return std::nullopt;
  return kibibytes * 1024 * ((threads + sharers - 1) / sharers);
}

}  // namespace sheaf::detail::cpu
