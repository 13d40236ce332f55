#include "core/schedule/launch_sequence.hpp"

#include <algorithm>

namespace sheaf::detail {
namespace {

// A chain of 12 costs a launch a tenth more than an endless one, and rotations of 2, 3 or 4 arguments divide it.
constexpr std::size_t fewest_links = 12;

}  // namespace

LaunchSequence::LaunchSequence(std::span<const backend::ChainLink> period, backend::Chains& chains)
    : period_(period.size()) {
  while (links_.size() < fewest_links) links_.insert(links_.end(), period.begin(), period.end());
  // The launches between two calls are not to be parted by its end.
  std::ranges::rotate(links_, std::ranges::find_if(links_, &backend::ChainLink::is_call));

  while (piece_numbers_.size() < links_.size()) {
    const std::span rest = std::span(links_).subspan(piece_numbers_.size());
    const auto launches =
        static_cast<std::size_t>(std::ranges::find_if(rest, &backend::ChainLink::is_call) - rest.begin());
    if (launches == 0) {
      add_piece(1, chains);
    } else {
      const std::size_t parts = period_ > 2 * longest_cut_piece ? (launches - 1) / longest_cut_piece + 1 : 1;
      add_piece(launches / parts, chains);
    }
  }
}

void LaunchSequence::add_piece(std::size_t length, backend::Chains& chains) {
  const std::size_t start = piece_numbers_.size();
  piece_numbers_.resize(start + length, pieces_.size());
  pieces_.push_back({start, length, nullptr});
  if (length < shortest_piece) return;
  pieces_.back().chain = chains.make_chain(std::span(links_).subspan(start, length));
  longest_chain_ = std::max(longest_chain_, length);
}

std::optional<std::size_t> LaunchSequence::position_after(std::span<const backend::ChainLink> latest) const {
  if (latest.size() != period_) return std::nullopt;
  const std::span own = std::span(links_).first(period_);
  for (std::size_t start = 0; start < period_; ++start) {
    const std::size_t rest = period_ - start;
    if (std::ranges::equal(latest.last(rest), own.first(rest)) &&
        std::ranges::equal(latest.first(start), own.last(start))) {
      return (links_.size() - start) % links_.size();
    }
  }
  return std::nullopt;
}

}  // namespace sheaf::detail
