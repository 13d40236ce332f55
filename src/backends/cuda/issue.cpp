#include "backends/cuda/issue.hpp"

#include <algorithm>
#include <cstring>

#include "backends/common/grid.hpp"
#include "backends/cuda/extras.hpp"
#include "backends/cuda/module.hpp"

namespace sheaf::detail::cuda {
namespace {

Result launch(const Gpu& gpu, const backend::Operation& operation, StreamHandle stream) {
  const auto& function = static_cast<const Function&>(*operation.function);
  Result result = success;
  backend::for_each_grid(operation, gpu.capabilities(), function.traits, [&](const launch_shape& shape) {
    void* parameter = operation.closure;
    result = driver.launch(function.handle, shape.groups[0], shape.groups[1], shape.groups[2], shape.local[0],
                           shape.local[1], shape.local[2], shape.local_bytes, stream, &parameter, nullptr);
    return result == success;
  });
  return result;
}

Result copy_pieces(const backend::Operation& operation, StreamHandle stream) {
  Result result = success;
  for (const backend::CopyPiece& piece : operation.pieces) {
    if (result != success) break;
    const RowCopy copy{{.address = address_of(piece.source), .pitch = piece.source_pitch},
                       {.address = address_of(piece.destination), .pitch = piece.destination_pitch},
                       piece.bytes,
                       piece.rows};
    result = piece.rows == 1 ? driver.copy(copy.destination.address, copy.source.address, piece.bytes, stream)
                             : driver.copy_rows(&copy, stream);
  }
  return result;
}

template <class Word>
Result set_words(Result (*set)(Address, Word, std::size_t, StreamHandle), const backend::Operation& operation,
                 StreamHandle stream) {
  Word word = 0;
  std::memcpy(&word, operation.closure, sizeof(word));
  return set(address_of(operation.destination), word, operation.bytes / sizeof(word), stream);
}

Result fill(const backend::Operation& operation, StreamHandle stream) {
  const Address destination = address_of(operation.destination);
  const auto* pattern = static_cast<const char*>(operation.closure);
  const std::size_t size = operation.closure_size;
  const auto repeats_every = [&](std::size_t period) {
    return size % period == 0 && destination % period == 0 && std::equal(pattern + period, pattern + size, pattern);
  };
  if (repeats_every(1)) return set_words(driver.set8, operation, stream);
  if (repeats_every(2)) return set_words(driver.set16, operation, stream);
  if (repeats_every(4)) return set_words(driver.set32, operation, stream);

  // The driver has no wider fill. It takes its own copy of a small seed at once, which the device then doubles.
  char seed[16384];
  std::size_t filled = 0;
  for (; filled + size <= std::min(sizeof(seed), operation.bytes); filled += size) {
    std::memcpy(seed + filled, pattern, size);
  }
  const char* start = filled != 0 ? seed : pattern;
  filled = std::max(filled, size);
  Result result = driver.copy(destination, address_of(start), filled, stream);
  for (; result == success && filled < operation.bytes; filled *= 2) {
    result = driver.copy(destination + filled, destination, std::min(filled, operation.bytes - filled), stream);
  }
  return result;
}

}  // namespace

Result issue(const Gpu& gpu, const backend::Operation& operation, StreamHandle stream) {
  switch (operation.kind) {
    case backend::Operation::Kind::launch: return launch(gpu, operation, stream);
    case backend::Operation::Kind::fill: return fill(operation, stream);
    case backend::Operation::Kind::copy_pieces: return copy_pieces(operation, stream);
    case backend::Operation::Kind::copy:
      return driver.copy(address_of(operation.destination), address_of(operation.source), operation.bytes, stream);
    case backend::Operation::Kind::prefetch:
      // Only a hint, which the driver refuses for all but managed memory.
      driver.prefetch(address_of(operation.destination), operation.bytes, gpu.handle(), stream);
      return success;
    case backend::Operation::Kind::marker: break;
  }
  if (operation.batch == nullptr) return success;
  return driver.executable_launch(static_cast<const Batch*>(operation.batch)->handle, stream);
}

}  // namespace sheaf::detail::cuda
