// Whole periods of what a timeline launches again and again, cut into the pieces that go to its lane as chains.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backends/api/chains.hpp"

namespace sheaf::detail {

class LaunchSequence {
 public:
  // Fewer launches than this are sent sooner singly than as a chain.
  static constexpr std::size_t shortest_piece = 4;
  // A period of over twice this, such as a layer of a neural network, takes a program more than the window to launch.
  static constexpr std::size_t longest_cut_piece = 8;

  struct Piece {
    std::size_t start;
    std::size_t length;
    std::unique_ptr<backend::Chain> chain;  // Null for a library's call, and for launches that go singly.
  };

  LaunchSequence(std::span<const backend::ChainLink> period, backend::Chains& chains);

  std::size_t period() const { return period_; }
  const std::vector<backend::ChainLink>& links() const { return links_; }
  // Zero if no piece has a chain.
  std::size_t longest_chain() const { return longest_chain_; }
  const Piece& piece_at(std::size_t position) const { return pieces_[piece_numbers_[position]]; }

  // The position of what follows these links, if they are one of its periods, from any start.
  std::optional<std::size_t> position_after(std::span<const backend::ChainLink> latest) const;

 private:
  void add_piece(std::size_t length, backend::Chains& chains);

  std::size_t period_;
  std::size_t longest_chain_ = 0;
  std::vector<backend::ChainLink> links_;
  std::vector<Piece> pieces_;
  std::vector<std::size_t> piece_numbers_;  // For each link.
};

}  // namespace sheaf::detail
