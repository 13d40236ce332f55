// sycl::reducer: what a kernel combines its values into.
#pragma once

#include <cstddef>
#include <type_traits>

#include <sycl/detail/index_array.hpp>
#include <sycl/detail/shared_partials.hpp>
#include <sycl/functional.hpp>

namespace sycl {
namespace detail {

// Room for a `T`, which need not have a default constructor.
template <class T, bool = std::is_default_constructible_v<T>>
struct room_for {
  T value;
};

template <class T>
struct room_for<T, false> {
  room_for() {}

  union {
    T value;
  };
};

// Some values, combined. With no identity to start from, it has to know whether there were any.
template <class T, bool HasIdentity>
struct partial : room_for<T> {
  static constexpr bool present = true;

  template <class Op>
  void add(const T& other, const Op& op) {
    this->value = op(this->value, other);
  }
};

template <class T>
struct partial<T, false> : room_for<T> {
  template <class Op>
  void add(const T& other, const Op& op) {
    this->value = present ? static_cast<T>(op(this->value, other)) : other;
    present = true;
  }

  bool present = false;
};

// How one reduction combines values.
template <class T, class Op, bool HasIdentity>
struct combiner {
  using partial_type = partial<T, HasIdentity>;

  partial_type operator()(partial_type left, const partial_type& right) const {
    if (right.present) left.add(right.value, op);
    return left;
  }

  Op op;
  partial_type start;
};

}  // namespace detail

// It refers to a work-item's partial results: to one, or with a dimension to one for each element of a span. Those of a
// large span may be shared with other work-items.
template <class T, class BinaryOperation, int Dimensions, bool HasIdentity = true, bool IsLarge = false>
class reducer {
  using combiner = detail::combiner<T, BinaryOperation, HasIdentity>;

  template <bool Applies, int Dims>
  using if_scalar = std::enable_if_t<Applies && Dims == 0, reducer&>;
  static constexpr bool is_counter =
      detail::is_plus<BinaryOperation, T> && std::is_integral_v<T> && !std::is_same_v<T, bool>;

 public:
  using value_type = T;
  using binary_operation = BinaryOperation;
  static constexpr int dimensions = Dimensions;

  reducer(const reducer&) = delete;
  reducer& operator=(const reducer&) = delete;

  template <int Dims = Dimensions>
  if_scalar<true, Dims> combine(const T& value) {
    if constexpr (IsLarge) {
      detail::add_shared<HasIdentity>(*partials_, value, combiner_.op, sharing_);
    } else {
      partials_->add(value, combiner_.op);
    }
    return *this;
  }

  template <int Dims = Dimensions, std::enable_if_t<Dims == 1, int> = 0>
  auto operator[](std::size_t index) {
    detail::sharing access = sharing_;
    if constexpr (IsLarge) access.lock += index % detail::sharing::lock_count;
    return detail::builder::make<reducer<T, BinaryOperation, 0, HasIdentity, IsLarge>>(combiner_, partials_ + index,
                                                                                       access);
  }

  template <bool Has = HasIdentity, std::enable_if_t<Has, int> = 0>
  T identity() const {
    return combiner_.start.value;
  }

#define SHEAF_REDUCER_OPERATOR(op, name)                                                                   \
  template <int Dims = Dimensions>                                                                         \
  if_scalar<detail::is_operation<BinaryOperation, T, name, std::name>, Dims> operator op(const T& value) { \
    return combine(value);                                                                                 \
  }
  SHEAF_REDUCER_OPERATOR(+=, plus)
  SHEAF_REDUCER_OPERATOR(*=, multiplies)
  SHEAF_REDUCER_OPERATOR(&=, bit_and)
  SHEAF_REDUCER_OPERATOR(|=, bit_or)
  SHEAF_REDUCER_OPERATOR(^=, bit_xor)
#undef SHEAF_REDUCER_OPERATOR

  template <int Dims = Dimensions>
  if_scalar<is_counter, Dims> operator++() {
    return combine(1);
  }
  template <int Dims = Dimensions>
  if_scalar<is_counter, Dims> operator++(int) {
    return combine(1);
  }

 private:
  friend struct detail::builder;

  reducer(const combiner& rule, typename combiner::partial_type* partials, detail::sharing access = {})
      : combiner_(rule), partials_(partials), sharing_(access) {}

  const combiner& combiner_;
  typename combiner::partial_type* partials_;
  detail::sharing sharing_;
};

}  // namespace sycl
