// `stream`: formatted output from kernels.
//
// Each work-item gathers its text in its own copy of the stream, and prints it with one `printf` at `endl`, at `flush`,
// when the copy is full and when the work-item ends. Nothing is ever cut off, whatever sizes the stream was given.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

#include <sheaf/detail/builtins.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/detail/operand.hpp>
#include <sycl/detail/stream_text.hpp>
#include <sycl/group.hpp>
#include <sycl/h_item.hpp>
#include <sycl/multi_ptr.hpp>
#include <sycl/nd_item.hpp>
#include <sycl/property.hpp>

namespace sycl {

class handler;

inline constexpr auto flush = stream_manipulator::flush, endl = stream_manipulator::endl;
inline constexpr auto dec = stream_manipulator::dec, hex = stream_manipulator::hex, oct = stream_manipulator::oct;
inline constexpr auto showbase = stream_manipulator::showbase, noshowbase = stream_manipulator::noshowbase;
inline constexpr auto showpos = stream_manipulator::showpos, noshowpos = stream_manipulator::noshowpos;
inline constexpr auto fixed = stream_manipulator::fixed, scientific = stream_manipulator::scientific;
inline constexpr auto hexfloat = stream_manipulator::hexfloat, defaultfloat = stream_manipulator::defaultfloat;

inline detail::precision_manipulator setprecision(int precision) { return {precision}; }
inline detail::width_manipulator setw(int width) { return {width}; }

namespace detail {

template <class T, access::address_space Space, access::decorated Decorated>
void print(stream_text& text, multi_ptr<T, Space, Decorated> pointer) {
  text.put(static_cast<const void*>(pointer.get()));
}

template <class Sequence>
void print_elements(stream_text& text, const Sequence& sequence, int count) {
  for (int i = 0; i < count; ++i) {
    text.put(i == 0 ? "{" : ", ");
    if constexpr (sizeof(sequence[i]) == 1) {
      text.put(static_cast<int>(sequence[i]));
    } else {
      text.put(sequence[i]);
    }
  }
  text.put('}');
}

template <class T, std::enable_if_t<(operand<T>::count > 0), int> = 0>
void print(stream_text& text, const T& values) {
  print_elements(text, values, operand<T>::count);
}

template <int Dimensions>
void print(stream_text& text, const id<Dimensions>& index) {
  print_elements(text, index, Dimensions);
}

template <int Dimensions>
void print(stream_text& text, const range<Dimensions>& extent) {
  print_elements(text, extent, Dimensions);
}

// Prints each label and the value after it, and closes the bracket that the first label opens.
template <class Value, class... Rest>
void print_fields(stream_text& text, const char* label, const Value& value, const Rest&... rest) {
  text.put(label);
  print(text, value);
  if constexpr (sizeof...(Rest) == 0) {
    text.put(')');
  } else {
    print_fields(text, rest...);
  }
}

template <int Dimensions, bool WithOffset>
void print(stream_text& text, const item<Dimensions, WithOffset>& place) {
  print_fields(text, "item(range: ", place.get_range(), ", id: ", place.get_id());
}

template <int Dimensions>
void print(stream_text& text, const nd_range<Dimensions>& space) {
  print_fields(text, "nd_range(global_range: ", space.get_global_range(), ", local_range: ", space.get_local_range(),
               ", offset: ", space.get_offset());
}

template <int Dimensions>
void print(stream_text& text, const nd_item<Dimensions>& place) {
  print_fields(text, "nd_item(global_id: ", place.get_global_id(), ", local_id: ", place.get_local_id());
}

template <int Dimensions>
void print(stream_text& text, const group<Dimensions>& team) {
  print_fields(text, "group(id: ", team.get_group_id(), ", local_range: ", team.get_local_range(),
               ", group_range: ", team.get_group_range());
}

template <int Dimensions>
void print(stream_text& text, const h_item<Dimensions>& place) {
  print_fields(text, "h_item(global: ", place.get_global(), ", logical local: ", place.get_logical_local(),
               ", physical local: ", place.get_physical_local());
}

template <class T, std::enable_if_t<operand<T>::count == 0, int> = 0>
auto print(stream_text& text, const T& value) -> decltype(text.put(value)) {
  text.put(value);
}

}  // namespace detail

class stream : public detail::without_properties {
 public:
  stream(std::size_t total_size, std::size_t work_item_size, handler&, const property_list& = {})
      : settings_{detail::new_identity(), total_size, work_item_size} {}

  // The first copy that a work-item makes holds its text. Copies of that one write to it.
  stream(const stream& other) : settings_(other.settings_), target_(other.target_) {
    const bool in_kernel = __sheaf_target() != sheaf::detail::target::cpu_fibers || __sheaf_item != nullptr;
    if (target_ == nullptr && in_kernel) target_ = &text_;
  }
  stream& operator=(const stream& other) {
    if (this != &other) settings_ = other.settings_;
    return *this;
  }

  // It never throws. The `noexcept(false)` passes to each function object that holds a stream, and tells the launch to
  // give each work-item a copy (see `bind_handler`).
  ~stream() noexcept(false) { text_.flush(); }

  std::size_t size() const noexcept { return settings_.total_size; }
  std::size_t get_size() const { return size(); }
  std::size_t get_work_item_buffer_size() const { return settings_.work_item_size; }
  std::size_t get_max_statement_size() const { return get_work_item_buffer_size(); }

  friend bool operator==(const stream& a, const stream& b) { return a.settings_.identity == b.settings_.identity; }
  friend bool operator!=(const stream& a, const stream& b) { return !(a == b); }

  template <class T>
  auto operator<<(const T& value) const
      -> decltype(detail::print(std::declval<detail::stream_text&>(), value), std::declval<const stream&>()) {
    if (target_ != nullptr) {
      detail::print(*target_, value);
    } else {  // A kernel that reaches its stream through a pointer has no copy, so each value is printed by itself.
      detail::stream_text alone;
      detail::print(alone, value);
      alone.flush();
    }
    return *this;
  }

 private:
  friend struct std::hash<stream>;

  struct {
    std::uint64_t identity;
    std::size_t total_size;
    std::size_t work_item_size;
  } settings_;
  detail::stream_text* target_ = nullptr;
  detail::stream_text text_;
};

}  // namespace sycl

template <>
struct std::hash<sycl::stream> {
  std::size_t operator()(const sycl::stream& stream) const noexcept { return stream.settings_.identity; }
};
