#include "core/schedule/batcher.hpp"

#include <algorithm>
#include <span>

#include "core/object/progress.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace sheaf::detail {
namespace {

// When the timer is left, if nothing is gathered until then.
Clock::time_point end_of_lingering() {
  return Clock::now() + std::max(Batcher::window().load(std::memory_order_relaxed), std::chrono::microseconds(1000));
}

void set_chain_length(std::span<backend::Operation* const> launches, std::size_t length) {
  for (backend::Operation* launch : launches) {
    if (launch->timing != nullptr) launch->timing->chain_length = length;
  }
}

// The usual one leaves a punctual timer room to send a launch within 50 µs.
std::chrono::microseconds window_from_environment() {
  constexpr unsigned usual = 25;
  const std::string text = setting("SHEAF_LAUNCH_WINDOW_US");
  const std::optional<unsigned> given = parse_count(text);
  if (!given && !text.empty()) warn("SHEAF_LAUNCH_WINDOW_US=" + text + " is ignored: it is not a whole number");
  return std::chrono::microseconds(given.value_or(usual));
}

}  // namespace

std::atomic<std::chrono::microseconds>& Batcher::window() {
  static std::atomic chosen{window_from_environment()};
  return chosen;
}

Batcher::Batcher(const Device& device, backend::Lane& lane, backend::LaneObserver& observer,
                 const ObservedTickets& observed)
    : device_(device), lane_(lane), chains_(*lane.chains()), observer_(observer), observed_(observed) {}

void Batcher::enqueue(backend::Operation& launch) {
  const std::lock_guard lock(mutex_);
  if (!is_enabled_ || device_.is_closed() || !chains_.can_chain(launch)) {
    end_sequence();
    return enqueue_singly(launch);
  }
  const auto link = backend::ChainLink::of(launch);
  if (!is_expected(link)) {
    enqueue_singly(launch);
    return remember(link);
  }
  const LaunchSequence::Piece& piece = sequence_->piece_at(position_);
  if (gathered_count_ != 0 || (piece.chain != nullptr && position_ == piece.start && may_start_gathering())) {
    gather(launch);
  } else {
    enqueue_singly(launch);
  }
  position_ = (position_ + 1) % sequence_->links().size();
  send_whole_pieces();
  if (gathered_count_ == 2 * sequence_->longest_chain()) end_sequence();
}

void Batcher::make_way_for_call() noexcept {
  const std::lock_guard lock(mutex_);
  if (!is_enabled_ || device_.is_closed()) return end_sequence();
  const backend::ChainLink link{.is_call = true};
  if (!is_expected(link)) return remember(link);
  position_ = (position_ + 1) % sequence_->links().size();
}

// Ends the sequence if not. Nothing stays gathered before a link that goes singly.
bool Batcher::is_expected(const backend::ChainLink& link) noexcept {
  if (sequence_ == nullptr) return false;
  const bool goes_singly = sequence_->piece_at(position_).chain == nullptr;
  if (goes_singly) send_whole_pieces();
  if (sequence_->links()[position_] != link || (goes_singly && gathered_count_ != 0)) end_sequence();
  return sequence_ != nullptr;
}

void Batcher::remember(const backend::ChainLink& link) noexcept {
  history_.push(link);
  if (pause_ != 0) --pause_;
  if (pause_ == 0 && history_.count() % search_interval == 0) look_for_sequence();
}

void Batcher::enqueue_singly(backend::Operation& launch) {
  launch.follows_observed = observed_.contains(launch.ticket - 1);
  lane_.enqueue(launch);
}

// Making a chain takes as long as 30 launches, so it is done while nothing is gathered and the device has work.
void Batcher::look_for_sequence() noexcept {
  try {
    if (const std::size_t period = history_.period()) {
      if (chains_.is_busy() && !resume(history_.latest(period))) follow(history_.latest(period));
      return;
    }
    // A long sequence that is known need not be seen twice again.
    for (const LaunchSequence& known : sequences_) {
      const bool is_long = known.period() > LaunchSequence::longest_cut_piece && known.period() <= history_.count();
      if (is_long && resume(history_.latest(known.period()))) return;
    }
  } catch (const std::exception&) {
    back_off();  // The launches go on singly.
  }
}

void Batcher::back_off() noexcept {
  last_pause_ = std::clamp(2 * last_pause_, search_interval, longest_pause);
  pause_ = last_pause_;
}

// Follows a known sequence, which may start anywhere in this period. Returns whether there is one.
bool Batcher::resume(std::span<const backend::ChainLink> period) noexcept {
  for (auto known = sequences_.begin(); known != sequences_.end(); ++known) {
    const std::optional<std::size_t> position = known->position_after(period);
    if (!position) continue;
    sequences_.splice(sequences_.begin(), sequences_, known);
    sequence_ = &sequences_.front();
    position_ = *position;
    join_timer();
    return true;
  }
  return false;
}

void Batcher::follow(std::span<const backend::ChainLink> period) {
  LaunchSequence made(period, chains_);
  if (made.longest_chain() == 0) return back_off();
  sequences_.push_front(std::move(made));
  if (sequences_.size() > most_sequences) sequences_.pop_back();
  resume(period);
}

bool Batcher::may_start_gathering() noexcept {
  join_timer();
  return timer_ == Timer::on && chains_.is_busy();
}

void Batcher::join_timer() noexcept {
  if (timer_ != Timer::off) return;
  timer_ = Timer::asked;
  fine_timer().add(*this);
}

void Batcher::gather(backend::Operation& launch) noexcept {
  if (position_ == sequence_->piece_at(position_).start)
    due_[gathered_count_] = Clock::now() + window().load(std::memory_order_relaxed);
  if (gathered_count_ == 0) deadline_.store(due_.front(), std::memory_order_relaxed);
  gathered_[gathered_count_++] = &launch;
}

// That of the first launch that has been gathered. It has a chain.
const LaunchSequence::Piece& Batcher::gathered_piece() const noexcept {
  const std::size_t length = sequence_->links().size();
  return sequence_->piece_at((position_ + length - gathered_count_ % length) % length);
}

void Batcher::send_whole_pieces() noexcept {
  while (gathered_count_ != 0 && send_chain(gathered_piece().length)) {
  }
}

// Returns whether it has.
bool Batcher::send_chain(std::size_t length) noexcept {
  if (gathered_count_ < length) return false;
  const std::span launches(gathered_.data(), length);
  const auto is_observed = [&](const backend::Operation* launch) { return observed_.contains(launch->ticket); };
  if (std::ranges::any_of(launches.first(length - 1), is_observed)) return false;
  launches.front()->follows_observed = observed_.contains(launches.front()->ticket - 1);
  set_chain_length(launches, length);
  try {
    chains_.enqueue_chain(*gathered_piece().chain, launches);
  } catch (const std::exception&) {
    set_chain_length(launches, 0);
    return false;  // If the fault is a launch's own, sending it singly brings that out.
  }
  if (length == gathered_piece().length) {
    has_sent_chain_ = true;
    last_pause_ = 0;
  }
  note_sent(length);
  return true;
}

void Batcher::send_singly() noexcept {
  for (backend::Operation* launch : std::span(gathered_.data(), gathered_count_)) {
    const Ticket ticket = launch->ticket;
    try {
      enqueue_singly(*launch);
    } catch (...) {
      observer_.failed(std::current_exception());
      chains_.skip(ticket);
    }
  }
  note_sent(gathered_count_);
}

// The launches may have ended, and been destroyed.
void Batcher::note_sent(std::size_t count) noexcept {
  std::shift_left(gathered_.begin(), gathered_.begin() + gathered_count_, static_cast<std::ptrdiff_t>(count));
  std::shift_left(due_.begin(), due_.begin() + gathered_count_, static_cast<std::ptrdiff_t>(count));
  gathered_count_ -= count;
  deadline_.store(gathered_count_ != 0 ? due_.front() : end_of_lingering(), std::memory_order_relaxed);
  if (observer_.awaited() != Progress::nothing_awaited) lane_.watch();
}

void Batcher::end_sequence() noexcept {
  if (gathered_count_ != 0) {
    send_whole_pieces();
    const bool is_timed = std::ranges::any_of(sequence_->links(), &backend::ChainLink::is_timed);
    if (!is_timed && gathered_count_ >= LaunchSequence::shortest_piece && gathered_count_ < gathered_piece().length)
      send_chain(gathered_count_);
    send_singly();
    if (!has_sent_chain_) back_off();
  }
  history_.clear();
  sequence_ = nullptr;
  has_sent_chain_ = false;
}

bool Batcher::on_deadline() noexcept {
  const std::lock_guard lock(mutex_);
  if (timer_ == Timer::asked) {
    timer_ = !sequences_.empty() ? Timer::on : Timer::off;
    deadline_.store(end_of_lingering(), std::memory_order_relaxed);
  } else if (Clock::now() < deadline_.load(std::memory_order_relaxed)) {
    return true;
  } else if (gathered_count_ != 0) {
    end_sequence();
  } else {
    timer_ = Timer::off;
  }
  return timer_ == Timer::on;
}

void Batcher::send(Ticket last) noexcept {
  const std::lock_guard lock(mutex_);
  if (gathered_count_ != 0 && gathered_.front()->ticket <= last) end_sequence();
}

void Batcher::interrupt() noexcept {
  const std::lock_guard lock(mutex_);
  end_sequence();
}

void Batcher::clear() noexcept {
  const std::lock_guard lock(mutex_);
  end_sequence();
  sequences_.clear();
  deadline_.store({}, std::memory_order_relaxed);
  pause_ = last_pause_ = 0;
}

void Batcher::set_enabled(bool is_enabled) noexcept {
  const std::lock_guard lock(mutex_);
  end_sequence();
  is_enabled_ = is_enabled;
}

}  // namespace sheaf::detail
