// One work-item's unprinted output, and the formatting that its manipulators have asked for.
//
// The text is kept as a `printf` format. A GPU has no `snprintf`, so integers are spelt out here, and real numbers stay
// as conversions for `printf` to round. Those are kept as the bits of `double`s, so that a device needs no such type.
#pragma once

#include <cstdint>
#include <cstdio>
#include <type_traits>

#include <sheaf/detail/double_bits.hpp>

namespace sycl {

enum class stream_manipulator {
  flush,
  dec,
  hex,
  oct,
  noshowbase,
  showbase,
  noshowpos,
  showpos,
  endl,
  fixed,
  scientific,
  hexfloat,
  defaultfloat
};

namespace detail {

struct precision_manipulator {
  int precision;
};

struct width_manipulator {
  int width;
};

class stream_text {
 public:
  // Leaves the arrays alone, as they are long.
  stream_text() {}

  __attribute__((noinline)) void put(const char* text) {
    int length = 0;
    while (text[length] != '\0') ++length;
    for (; width_ > length; --width_) append(' ');
    width_ = 0;
    for (int i = 0; i < length; ++i) append(text[i]);
  }

  void put(char character) {
    const char text[] = {character, '\0'};
    put(text);
  }

  void put(const void* pointer) { put_integer(reinterpret_cast<std::uintptr_t>(pointer), '\0', 16, true); }
  void put(precision_manipulator manipulator) { precision_ = manipulator.precision; }
  void put(width_manipulator manipulator) { width_ = manipulator.width; }

  template <class T, class Promoted = decltype(+std::declval<const T&>()),
            std::enable_if_t<std::is_arithmetic_v<Promoted> || std::is_convertible_v<const T&, float>, int> = 0>
  void put(const T& value) {
    if constexpr (std::is_same_v<T, bool>) {
      put(value ? "true" : "false");
    } else if constexpr (std::is_integral_v<Promoted>) {
      const Promoted number = +value;
      const auto bits = static_cast<std::make_unsigned_t<Promoted>>(number);
      const bool is_signed = std::is_signed_v<Promoted> && base_ == 10;
      const bool is_negative = is_signed && number < 1 && number != 0;
      put_integer(is_negative ? 0 - bits : bits,
                  is_negative               ? '-'
                  : is_signed && show_sign_ ? '+'
                                            : '\0',
                  base_, show_base_);
    } else if constexpr (std::is_same_v<Promoted, double> || std::is_same_v<Promoted, long double>) {
      put_real(__builtin_bit_cast(std::uint64_t, static_cast<double>(value)));
    } else {
      put_real(sheaf::detail::bits_as_double(static_cast<float>(value)));
    }
  }

  void put(stream_manipulator manipulator) {
    switch (manipulator) {
      case stream_manipulator::endl: append('\n'); [[fallthrough]];
      case stream_manipulator::flush: flush(); break;
      case stream_manipulator::dec: base_ = 10; break;
      case stream_manipulator::hex: base_ = 16; break;
      case stream_manipulator::oct: base_ = 8; break;
      case stream_manipulator::showbase: show_base_ = true; break;
      case stream_manipulator::noshowbase: show_base_ = false; break;
      case stream_manipulator::showpos: show_sign_ = true; break;
      case stream_manipulator::noshowpos: show_sign_ = false; break;
      case stream_manipulator::fixed: notation_ = 'f'; break;
      case stream_manipulator::scientific: notation_ = 'e'; break;
      case stream_manipulator::hexfloat: notation_ = 'a'; break;
      case stream_manipulator::defaultfloat: notation_ = 'g'; break;
    }
  }

  void flush() {
    if (length_ > 0) print();
  }

 private:
  static constexpr int capacity = 511;
  static constexpr int max_reals = 16;

  __attribute__((noinline)) void print() {
    format_[length_] = '\0';
    for (int i = real_count_; i < max_reals; ++i) reals_[i] = 0;
    const auto r = [this](int i) __attribute__((always_inline)) { return __builtin_bit_cast(double, reals_[i]); };
    std::printf(format_, r(0), r(1), r(2), r(3), r(4), r(5), r(6), r(7), r(8), r(9), r(10), r(11), r(12), r(13), r(14),
                r(15));
    length_ = 0;
    real_count_ = 0;
  }

  void append(char character) {
    if (length_ + 2 > capacity) print();
    if (character == '%') format_[length_++] = '%';
    format_[length_++] = character;
  }

  // Writes digits backwards from `end`, and returns the first.
  static char* spell(char* end, std::uint64_t value, unsigned base) {
    do {
      const auto digit = static_cast<char>(value % base);
      *--end = static_cast<char>(digit < 10 ? '0' + digit : 'a' + digit - 10);
      value /= base;
    } while (value != 0);
    return end;
  }

  __attribute__((noinline)) void put_integer(std::uint64_t magnitude, char sign, unsigned base, bool show_base) {
    char text[26] = {};
    char* first = spell(text + sizeof(text) - 1, magnitude, base);
    if (show_base && base == 16) *--first = 'x';
    if (show_base && base != 10) *--first = '0';
    if (sign != '\0') *--first = sign;
    put(first);
  }

  __attribute__((noinline)) void put_real(std::uint64_t bits) {
    char conversion[26];
    char* const end = conversion + sizeof(conversion);
    char* first = end;
    *--first = notation_;
    if (precision_ >= 0 && notation_ != 'a') {
      first = spell(first, precision_, 10);
      *--first = '.';
    }
    if (width_ > 0) first = spell(first, width_, 10);
    if (show_sign_) *--first = '+';
    *--first = '%';
    width_ = 0;

    if (real_count_ == max_reals || length_ + (end - first) > capacity) print();
    while (first != end) format_[length_++] = *first++;
    reals_[real_count_++] = bits;
  }

  int length_ = 0;
  int real_count_ = 0;
  int width_ = 0;
  int precision_ = -1;
  unsigned base_ = 10;
  char notation_ = 'g';
  bool show_base_ = false;
  bool show_sign_ = false;
  std::uint64_t reals_[max_reals];
  char format_[capacity + 1];
};

}  // namespace detail
}  // namespace sycl
