// Fits an elementwise operation on arrays of any shapes and strides to the three dimensions that kernels have.
#pragma once

#include "engine/operations.hpp"

namespace sheaf::python {

// An array, or else one element.
struct Term {
  const Array* array = nullptr;
  Element value{};
};

// Throws unless the two shapes broadcast.
void broadcast(Dims& shape, const Dims& other);

// The result's axes, ordered by its strides, with those merged that all terms step through as one.
class Layout {
 public:
  // The terms broadcast to the result's shape.
  Layout(const Array& result, std::span<const Term> terms);

  bool fits() const { return count_ <= 3; }
  kernels::Map map() const;
  kernels::DeepCopy deep_copy() const;

 private:
  struct Axis {
    std::int64_t extent;
    std::int64_t strides[4];  // The result's, and then the terms'.
  };

  const Array& result_;
  std::span<const Term> terms_;
  int count_ = 0;
  Axis axes_[kernels::max_dimensions];
};

// Broadcasts a term of the target's type that does not overlap it, on the queue.
void copy(Queue& queue, const Array& target, const Term& source);

}  // namespace sheaf::python
