// What the kernel attributes become. Clang does not know them, so the plug-in starts the body of a function that has
// `[[sycl::name(arguments)]]` with `require(constant<name(arguments)>());`, and copies that call's annotation to the
// records of the kernels that reach it. Without the plug-in they are ignored.
#pragma once

#include <cstdint>
#include <initializer_list>

#include <sheaf/detail/kernel_abi.hpp>
#include <sycl/aspect.hpp>

#ifdef __clang__
#pragma clang diagnostic ignored "-Wunknown-attributes"
#elif __GNUC__ >= 12
#pragma GCC diagnostic ignored_attributes "sycl::"
#pragma GCC diagnostic ignored_attributes "intel::"
#endif

#ifdef __SHEAF_PLUGIN__
namespace sycl::detail::attribute {

template <auto Value>
struct constant {};

// Each is the value of a field of `kernel_record`.
#define SHEAF_REQUIREMENT(name)       \
  enum class name : std::uint64_t {}; \
  template <name Value>               \
  [[clang::annotate("sheaf." #name, Value), gnu::nodebug]] constexpr void require(constant<Value>) {}
SHEAF_REQUIREMENT(required_group_size)
SHEAF_REQUIREMENT(required_sub_group_size)
SHEAF_REQUIREMENT(required_aspects)
#undef SHEAF_REQUIREMENT

void a_required_size_must_be_positive();  // Not a constant, so the compiler's error names it.

template <class Size>
constexpr std::uint64_t checked(Size size) {
  if (size <= 0) a_required_size_must_be_positive();
  constexpr std::uint64_t most = sheaf::detail::kernel_record::most_required;
  return static_cast<std::uint64_t>(size) < most ? static_cast<std::uint64_t>(size) : most;
}

template <class... Sizes>
constexpr required_group_size reqd_work_group_size(Sizes... sizes) {
  static_assert(sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= 3, "reqd_work_group_size takes one, two or three sizes");
  std::uint64_t digits = 0;
  for (const std::uint64_t size : {checked(sizes)...}) {
    digits = digits * (sheaf::detail::kernel_record::most_required + 1) + size;
  }
  return required_group_size{digits};
}

template <class Size>
constexpr required_sub_group_size reqd_sub_group_size(Size size) {
  return required_sub_group_size{checked(size)};
}

template <class... Aspects>
constexpr required_aspects device_has(Aspects... aspects) {
  return required_aspects{(std::uint64_t{0} | ... | (std::uint64_t{1} << static_cast<int>(aspect{aspects})))};
}

}  // namespace sycl::detail::attribute
#endif
