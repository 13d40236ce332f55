// oneapi::mkl::dft: a descriptor's settings, and the two plans that committing makes of them.
#include <oneapi/mkl/dft.hpp>

#include "libraries/faces/mkl/call.hpp"
#include "libraries/fft/fft.hpp"

namespace oneapi::mkl::dft::detail {

namespace lib = sheaf::detail::libraries;
using lib::Index;

// What is said of each domain has the forward one first.
struct configuration::State {
  using Strides = std::vector<Index>;  // The offset, and then a stride for each axis. Empty if they were not set.

  struct Direction {
    lib::FftPlan plan;
    Index input_offset, output_offset;  // In bytes.
  };

  lib::FftShape forward_shape() const {
    lib::FftShape shape{.kind = is_real ? lib::FftKind::real_to_complex : lib::FftKind::complex,
                        .is_double = is_double,
                        .rank = static_cast<int>(lengths.size()),
                        .batch = batch};
    std::ranges::copy(lengths, shape.lengths.begin());
    return shape;
  }

  // Those of a domain, for a transform that reads it or one that writes it.
  Strides strides_of(int domain, bool is_read) const {
    const Strides& given = by_use[is_read ? 0 : 1].empty() ? by_domain[domain] : by_use[is_read ? 0 : 1];
    if (!given.empty()) return given;
    const lib::FftLayout dense = forward_shape().dense(domain == 1, is_in_place);
    Strides made{0};
    made.insert(made.end(), dense.strides.begin(), dense.strides.begin() + static_cast<int>(lengths.size()));
    return made;
  }

  Direction direction(int from) const {
    lib::FftShape shape = forward_shape();
    if (is_real && from == 1) shape.kind = lib::FftKind::complex_to_real;
    const auto take = [&](lib::FftLayout& layout, int domain, bool is_read) {
      const Strides given = strides_of(domain, is_read);
      lib::require_at_least("the offset, which is the first of the strides,", given[0], 0);
      std::copy(given.begin() + 1, given.end(), layout.strides.begin());
      layout.distance = distances[domain];
      return lib::checked_product(given[0], shape.element_bytes(!is_read));
    };
    const Index input_offset = take(shape.input, from, true), output_offset = take(shape.output, 1 - from, false);
    return {lib::FftPlan(shape), input_offset, output_offset};
  }

  bool is_double, is_real;
  std::vector<Index> lengths;
  double scales[2] = {1, 1};
  Index batch = 1;
  Index distances[2] = {1, 1};
  Strides by_domain[2]{}, by_use[2]{};
  bool is_in_place = true;
  config_value workspace = config_value::WORKSPACE_INTERNAL, workspace_placement = config_value::WORKSPACE_AUTOMATIC;

  std::optional<sycl::queue> queue{};  // It is set while the descriptor is committed.
  // INPUT_STRIDES and OUTPUT_STRIDES may suit just one.
  std::optional<Direction> directions[2]{};
  Strides shown{};
};

configuration::configuration(precision digits, domain forward, sycl::detail::array_view<Index> lengths)
    : state_(new State{digits == precision::DOUBLE, forward == domain::REAL, {lengths.begin(), lengths.end()}}) {
  lib::mkl_call("dft", "descriptor", [&] {
    lib::require_at_least("the number of lengths", static_cast<Index>(lengths.size()), 1);
    if (lengths.size() > 3) throw lib::Error(lib::Error::Kind::unsupported, "there may be three lengths at most");
    for (const Index length : lengths) lib::require_at_least("a length", length, 1);
  });
}

configuration::configuration(configuration&&) noexcept = default;
configuration& configuration::operator=(configuration&&) noexcept = default;
configuration::~configuration() = default;

configuration::State& configuration::state() const {
  if (!state_) throw uninitialized("oneapi::mkl::dft: the descriptor has been moved from");
  return *state_;
}

void configuration::set(config_param which, const setting& value) {
  using enum config_param;
  State& own = state();
  const auto require = [](bool holds, const char* message) {
    if (!holds) throw invalid_argument(std::string("oneapi::mkl::dft::set_value: ") + message);
  };
  const auto is_option = [&](config_value option) {
    return value.is == setting::kind::option && value.integer == static_cast<int>(option);
  };
  const auto count = static_cast<Index>(own.lengths.size()) + 1;
  switch (which) {
    case FORWARD_SCALE:
    case BACKWARD_SCALE:
      require(value.is <= setting::kind::real, "a scale must be a number");
      own.scales[which == FORWARD_SCALE ? 0 : 1] = value.real;
      break;
    case NUMBER_OF_TRANSFORMS:
      require(value.is == setting::kind::integer && value.integer > 0,
              "NUMBER_OF_TRANSFORMS must be a positive integer");
      own.batch = value.integer;
      break;
    case FWD_DISTANCE:
    case BWD_DISTANCE:
      require(value.is == setting::kind::integer, "a distance must be an integer");
      own.distances[which == FWD_DISTANCE ? 0 : 1] = value.integer;
      break;
    case PLACEMENT:
      require(is_option(config_value::INPLACE) || is_option(config_value::NOT_INPLACE),
              "PLACEMENT must be INPLACE or NOT_INPLACE");
      own.is_in_place = is_option(config_value::INPLACE);
      break;
    case WORKSPACE:
    case WORKSPACE_PLACEMENT: {
      require(value.is == setting::kind::option && value.integer >= static_cast<int>(config_value::ALLOW),
              "the value is not one for a workspace");
      config_value& kept = which == WORKSPACE ? own.workspace : own.workspace_placement;
      kept = static_cast<config_value>(value.integer);
      break;
    }
    case COMPLEX_STORAGE:
    case CONJUGATE_EVEN_STORAGE:
      if (is_option(config_value::COMPLEX_COMPLEX)) break;
      throw unimplemented("oneapi::mkl::dft::set_value: the one kind of storage is COMPLEX_COMPLEX");
    case FWD_STRIDES:
    case BWD_STRIDES:
    case INPUT_STRIDES:
    case OUTPUT_STRIDES: {
      require(value.list != nullptr && (value.length < 0 || value.length == count),
              "strides must be an offset, and then one for each dimension");
      const bool is_by_domain = which == FWD_STRIDES || which == BWD_STRIDES;
      State::Strides* pair = is_by_domain ? own.by_domain : own.by_use;
      pair[which == FWD_STRIDES || which == INPUT_STRIDES ? 0 : 1].assign(value.list, value.list + count);
      if (is_by_domain) std::ranges::fill(own.by_use, State::Strides());
      break;
    }
    default: require(false, "the parameter can only be read");
  }
  own.queue.reset();
}

setting configuration::get(config_param which) const {
  using enum config_param;
  State& own = state();
  const auto option = [](auto value) { return setting{setting::kind::option, static_cast<int>(value)}; };
  const auto list = [&](State::Strides values) {
    own.shown = std::move(values);
    return setting{setting::kind::list, 0, 0, own.shown.data(), static_cast<Index>(own.shown.size())};
  };
  switch (which) {
    case FORWARD_DOMAIN: return option(own.is_real ? domain::REAL : domain::COMPLEX);
    case PRECISION: return option(own.is_double ? precision::DOUBLE : precision::SINGLE);
    case DIMENSION: return {setting::kind::integer, static_cast<Index>(own.lengths.size())};
    case LENGTHS: return list(own.lengths);
    case FORWARD_SCALE:
    case BACKWARD_SCALE: return {setting::kind::real, 0, own.scales[which == FORWARD_SCALE ? 0 : 1]};
    case NUMBER_OF_TRANSFORMS: return {setting::kind::integer, own.batch};
    case FWD_DISTANCE:
    case BWD_DISTANCE: return {setting::kind::integer, own.distances[which == FWD_DISTANCE ? 0 : 1]};
    case COMPLEX_STORAGE:
    case CONJUGATE_EVEN_STORAGE: return option(config_value::COMPLEX_COMPLEX);
    case PLACEMENT: return option(own.is_in_place ? config_value::INPLACE : config_value::NOT_INPLACE);
    case WORKSPACE: return option(own.workspace);
    case WORKSPACE_PLACEMENT: return option(own.workspace_placement);
    case WORKSPACE_BYTES:
    case WORKSPACE_ESTIMATE_BYTES:
    case WORKSPACE_EXTERNAL_BYTES: return {setting::kind::integer, 0};
    case COMMIT_STATUS: return option(own.queue ? config_value::COMMITTED : config_value::UNCOMMITTED);
    case FWD_STRIDES:
    case INPUT_STRIDES: return list(own.strides_of(0, true));
    case BWD_STRIDES:
    case OUTPUT_STRIDES: return list(own.strides_of(1, false));
  }
  throw invalid_argument("oneapi::mkl::dft::get_value: there is no such parameter");
}

void configuration::commit(const sycl::queue& queue) {
  State& own = state();
  own.queue.reset();
  lib::mkl_call("dft", "commit", [&] {
    for (const int from : {1, 0}) {
      try {
        own.directions[from] = own.direction(from);
        own.directions[from]->plan.check_device(lib::QueueDestination(queue));
      } catch (const lib::Error&) {
        own.directions[from].reset();
        if (from == 0 && !own.directions[1]) throw;
      }
    }
  });
  own.queue = queue;
}

sycl::event configuration::compute(bool is_forward, const mkl::detail::memory& input, const mkl::detail::memory* output,
                                   mkl::detail::event_list after) const {
  const State& own = state();
  const char* name = is_forward ? "compute_forward" : "compute_backward";
  if (!own.queue) throw uninitialized(std::string("oneapi::mkl::dft::") + name + ": the descriptor is not committed");
  return lib::mkl_call("dft", name, [&] {
    if (own.is_in_place != (output == nullptr)) {
      throw lib::Error(lib::Error::Kind::invalid_value, own.is_in_place
                                                            ? "PLACEMENT is INPLACE, but there is an output"
                                                            : "PLACEMENT is NOT_INPLACE, but there is no output");
    }
    const int from = is_forward ? 0 : 1;
    // One that could not be committed says why here.
    const State::Direction direction = own.directions[from] ? *own.directions[from] : own.direction(from);
    const auto check_memory = [&](const mkl::detail::memory& given, bool of_output, Index offset) {
      lib::require_pointer(of_output ? "the output" : "the input", given.address);
      if (lib::real_of(given.type) != (own.is_double ? lib::element::f64 : lib::element::f32)) {
        throw lib::Error(lib::Error::Kind::invalid_value, "the data does not have the descriptor's precision");
      }
      const Index needed = lib::divide_up(offset + direction.plan.shape().extent_bytes(of_output), size_of(given.type));
      lib::require_at_least("the size of the buffer", given.capacity, needed);
    };
    check_memory(input, false, direction.input_offset);
    check_memory(output != nullptr ? *output : input, true, direction.output_offset);
    if (own.is_in_place && direction.input_offset != direction.output_offset) {
      throw lib::Error(lib::Error::Kind::invalid_value,
                       "in place, the offsets of both domains must be the same address");
    }
    lib::MklDestination destination(*own.queue, after);
    auto* source = static_cast<char*>(destination.address_of(input));
    char* result = output != nullptr ? static_cast<char*>(destination.address_of(*output)) : source;
    direction.plan.run(destination, {source + direction.input_offset, result + direction.output_offset, !is_forward,
                                     own.scales[from]});
    return destination.finish();
  });
}

}  // namespace oneapi::mkl::dft::detail
