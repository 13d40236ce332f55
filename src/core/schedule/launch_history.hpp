// The kernels that a timeline has launched since its submitter last did anything else, and the sequence that they
// repeat.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "backends/api/chains.hpp"

namespace sheaf::detail {

class LaunchHistory {
 public:
  static constexpr std::size_t longest_period = 32;

  void push(const backend::ChainLink& link) { links_[count_++ % links_.size()] = link; }
  void clear() { count_ = 0; }
  std::size_t count() const { return count_; }

  // The length of the shortest sequence that all the launches in memory repeat, at least twice. Zero if there is none.
  std::size_t period() const {
    const std::size_t first = count_ - std::min(count_, links_.size());
    for (std::size_t length = 1; first + 2 * length <= count_; ++length) {
      std::size_t index = first + length;
      while (index < count_ && at(index) == at(index - length)) ++index;
      if (index == count_) return length;
    }
    return 0;
  }

  std::vector<backend::ChainLink> latest(std::size_t length) const {
    std::vector<backend::ChainLink> sequence;
    sequence.reserve(length);
    for (std::size_t index = count_ - length; index < count_; ++index) sequence.push_back(at(index));
    return sequence;
  }

 private:
  const backend::ChainLink& at(std::size_t index) const { return links_[index % links_.size()]; }

  std::array<backend::ChainLink, 2 * longest_period> links_{};
  std::size_t count_ = 0;
};

}  // namespace sheaf::detail
