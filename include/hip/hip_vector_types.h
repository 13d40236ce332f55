// HIP's short vectors, from `char1` to `double4`, with their operators. They need no HIP compiler.
#pragma once
#if defined(__cplusplus) && __cplusplus < 201703L
#pragma GCC system_header /* No warnings for the syntax of C++17, which compilers take anyway. */
#endif

#include <type_traits>

#include <hip/detail/qualifiers.h>

template <class T, unsigned Count>
struct HIP_vector_type;

namespace sheaf::detail {

template <class T, unsigned Count>
struct vector_members;
// clang-format off
template <class T> struct vector_members<T, 1> { T x; };
template <class T> struct alignas(2 * sizeof(T)) vector_members<T, 2> { T x, y; };
template <class T> struct vector_members<T, 3> { T x, y, z; };
template <class T> struct alignas(4 * sizeof(T)) vector_members<T, 4> { T x, y, z, w; };
// clang-format on

template <class T, class... From>
struct all_convert : std::true_type {};
template <class T, class First, class... Rest>
struct all_convert<T, First, Rest...>
    : std::integral_constant<bool, std::is_convertible<First, T>::value && all_convert<T, Rest...>::value> {};

// The type of the member `data`.
template <class T, unsigned Count, bool = Count % 2 == 0>
struct vector_data {
  using type = T[Count];
};
template <class T, unsigned Count>
struct vector_data<T, Count, true> {
  using type __attribute__((vector_size(Count * sizeof(T)))) = T;
};

// The vector that an operator makes of `Left` and `Right`. It has no `type` unless one is a vector and the other fits
// it.
template <class Left, class Right, class = void>
struct vector_result {};
template <class T, unsigned Count>
struct vector_result<HIP_vector_type<T, Count>, HIP_vector_type<T, Count>> {
  using type = HIP_vector_type<T, Count>;
};
template <class T, unsigned Count, class Other>
struct vector_result<HIP_vector_type<T, Count>, Other,
                     typename std::enable_if<std::is_convertible<Other, T>::value>::type> {
  using type = HIP_vector_type<T, Count>;
};
template <class Other, class T, unsigned Count>
struct vector_result<Other, HIP_vector_type<T, Count>,
                     typename std::enable_if<std::is_convertible<Other, T>::value>::type> {
  using type = HIP_vector_type<T, Count>;
};

template <class T, unsigned Count, class Operation>
SHEAF_CONSTANT_FUNCTION HIP_vector_type<T, Count> elementwise(const HIP_vector_type<T, Count>& a,
                                                              const HIP_vector_type<T, Count>& b, Operation operation) {
  HIP_vector_type<T, Count> result{};
  result.x = static_cast<T>(operation(a.x, b.x));
  if constexpr (Count > 1) result.y = static_cast<T>(operation(a.y, b.y));
  if constexpr (Count > 2) result.z = static_cast<T>(operation(a.z, b.z));
  if constexpr (Count > 3) result.w = static_cast<T>(operation(a.w, b.w));
  return result;
}

}  // namespace sheaf::detail

template <class T, unsigned Count>
struct HIP_vector_type : sheaf::detail::vector_members<T, Count> {
  using value_type = T;

  HIP_vector_type() = default;

  template <class First, class... Other,
            typename std::enable_if<
                sizeof...(Other) + 1 == Count && sheaf::detail::all_convert<T, First, Other...>::value, int>::type = 0>
  SHEAF_ANY_FUNCTION constexpr HIP_vector_type(First first, Other... rest)
      : sheaf::detail::vector_members<T, Count>{static_cast<T>(first), static_cast<T>(rest)...} {}

  // Has `value` everywhere.
  template <class Other, typename std::enable_if<(Count > 1) && std::is_convertible<Other, T>::value, int>::type = 0>
  SHEAF_CONSTANT_FUNCTION explicit HIP_vector_type(Other value) : sheaf::detail::vector_members<T, Count>{} {
    *this = sheaf::detail::elementwise(*this, *this, [=](T, T) { return value; });
  }

#ifdef __HIP__
  // AMD's vectors have all their elements in `data` too.
  using Native_vec_ = typename sheaf::detail::vector_data<T, Count>::type;
  __declspec(property(get = __elements, put = __set_elements)) T* data;  // It has the type that its getter gives.
  SHEAF_ANY_FUNCTION Native_vec_& __elements() { return *reinterpret_cast<Native_vec_*>(this); }
  SHEAF_ANY_FUNCTION const Native_vec_& __elements() const { return *reinterpret_cast<const Native_vec_*>(this); }
  SHEAF_ANY_FUNCTION void __set_elements(const Native_vec_& elements) {
    __builtin_memmove(this, &elements, sizeof(elements));
  }
#endif
};

// These are templates, so that the operators which many programs define for themselves are better matches.
#define SHEAF_VECTOR_OPERATOR(op)                                                                             \
  template <class Left, class Right, class Vector = typename sheaf::detail::vector_result<Left, Right>::type> \
  SHEAF_CONSTANT_FUNCTION Vector operator op(const Left& a, const Right& b) {                                 \
    using T = typename Vector::value_type;                                                                    \
    return sheaf::detail::elementwise(Vector(a), Vector(b), [](T x, T y) { return x op y; });                 \
  }                                                                                                           \
  template <class T, unsigned Count, class Right,                                                             \
            class Vector = typename sheaf::detail::vector_result<HIP_vector_type<T, Count>, Right>::type>     \
  SHEAF_CONSTANT_FUNCTION Vector& operator op## = (HIP_vector_type<T, Count> & a, const Right& b) {           \
    return a = sheaf::detail::elementwise(a, Vector(b), [](T x, T y) { return x op y; });                     \
  }
SHEAF_VECTOR_OPERATOR(+)
SHEAF_VECTOR_OPERATOR(-)
SHEAF_VECTOR_OPERATOR(*)
SHEAF_VECTOR_OPERATOR(/)
SHEAF_VECTOR_OPERATOR(%)
SHEAF_VECTOR_OPERATOR(&)
SHEAF_VECTOR_OPERATOR(|)
SHEAF_VECTOR_OPERATOR(^)
SHEAF_VECTOR_OPERATOR(<<)
SHEAF_VECTOR_OPERATOR(>>)
#undef SHEAF_VECTOR_OPERATOR

#define SHEAF_VECTOR_SIGN(op)                                                                         \
  template <class T, unsigned Count>                                                                  \
  SHEAF_CONSTANT_FUNCTION HIP_vector_type<T, Count> operator op(const HIP_vector_type<T, Count>& a) { \
    return sheaf::detail::elementwise(a, a, [](T x, T) { return op x; });                             \
  }
SHEAF_VECTOR_SIGN(+)
SHEAF_VECTOR_SIGN(-)
SHEAF_VECTOR_SIGN(~)
#undef SHEAF_VECTOR_SIGN

#define SHEAF_VECTOR_STEP(op, step)                                                                  \
  template <class T, unsigned Count>                                                                 \
  SHEAF_CONSTANT_FUNCTION HIP_vector_type<T, Count>& operator op(HIP_vector_type<T, Count>& a) {     \
    return a step 1;                                                                                 \
  }                                                                                                  \
  template <class T, unsigned Count>                                                                 \
  SHEAF_CONSTANT_FUNCTION HIP_vector_type<T, Count> operator op(HIP_vector_type<T, Count>& a, int) { \
    const HIP_vector_type<T, Count> old = a;                                                         \
    a step 1;                                                                                        \
    return old;                                                                                      \
  }
SHEAF_VECTOR_STEP(++, +=)
SHEAF_VECTOR_STEP(--, -=)
#undef SHEAF_VECTOR_STEP

template <class Left, class Right, class Vector = typename sheaf::detail::vector_result<Left, Right>::type>
SHEAF_CONSTANT_FUNCTION bool operator==(const Left& a, const Right& b) {
  using T = typename Vector::value_type;
  bool same = true;
  sheaf::detail::elementwise(Vector(a), Vector(b), [&](T x, T y) { return same = same && x == y; });
  return same;
}

template <class Left, class Right, class = typename sheaf::detail::vector_result<Left, Right>::type>
SHEAF_CONSTANT_FUNCTION bool operator!=(const Left& a, const Right& b) {
  return !(a == b);
}

// The functions are templates only so that a file pays for the types that it uses.
#define SHEAF_VECTOR(name, T, Count, parameters, ...)                 \
  using name##Count = HIP_vector_type<T, Count>;                      \
  template <class Vector = name##Count>                               \
  SHEAF_ANY_FUNCTION constexpr Vector make_##name##Count parameters { \
    return Vector(__VA_ARGS__);                                       \
  }
#define SHEAF_VECTORS(name, T)                       \
  SHEAF_VECTOR(name, T, 1, (T x), x)                 \
  SHEAF_VECTOR(name, T, 2, (T x, T y), x, y)         \
  SHEAF_VECTOR(name, T, 3, (T x, T y, T z), x, y, z) \
  SHEAF_VECTOR(name, T, 4, (T x, T y, T z, T w), x, y, z, w)
SHEAF_VECTORS(char, char)
SHEAF_VECTORS(uchar, unsigned char)
SHEAF_VECTORS(short, short)
SHEAF_VECTORS(ushort, unsigned short)
SHEAF_VECTORS(int, int)
SHEAF_VECTORS(uint, unsigned)
SHEAF_VECTORS(long, long)
SHEAF_VECTORS(ulong, unsigned long)
SHEAF_VECTORS(longlong, long long)
SHEAF_VECTORS(ulonglong, unsigned long long)
SHEAF_VECTORS(float, float)
SHEAF_VECTORS(double, double)
#undef SHEAF_VECTORS
#undef SHEAF_VECTOR
