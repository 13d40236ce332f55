// A 16-bit floating-point type, the pair of it, and their functions. It is included once for each format, with:
//
//   SHEAF_ONE, SHEAF_TWO   the two types, each of which has a `_raw` structure
//   SHEAF_FORMAT           their format
//   SHEAF_NAME(a, b)       the format's word in the names of functions, between `a` and `b`
//   SHEAF_RAW(suffix)      the name of a `_raw` structure
//   SHEAF_BROADCAST        the name of the function that makes a pair of one value
//   SHEAF_NATIVE           if it is defined, the compiler's own type for the format

// AMD's `_raw` structures have their value in `data`, over their bits.
#define SHEAF_DATA_MEMBER(Native) \
  __declspec(property(get = __value, put = __set_value)) Native data; \
  SHEAF_ANY_FUNCTION Native __value() const { return __builtin_bit_cast(Native, *this); } \
  SHEAF_ANY_FUNCTION void __set_value(Native value) { __builtin_memcpy(this, &value, sizeof(value)); }

struct SHEAF_RAW() {
  unsigned short x;
#ifdef SHEAF_NATIVE
  SHEAF_DATA_MEMBER(SHEAF_NATIVE)
#endif
};

struct alignas(4) SHEAF_RAW(2) {
  unsigned short x, y;
#ifdef SHEAF_NATIVE
  using __pair = SHEAF_NATIVE __attribute__((ext_vector_type(2)));
  SHEAF_DATA_MEMBER(__pair)
#endif
};

struct SHEAF_ONE : sheaf::detail::narrow_float<SHEAF_ONE, SHEAF_FORMAT, SHEAF_RAW()> {
  using narrow_float::narrow_float;
  SHEAF_ONE() = default;

  // As templates, these leave the type trivially copyable.
  template <class = void>
  SHEAF_ANY_FUNCTION SHEAF_ONE(const volatile SHEAF_ONE& other) : narrow_float(SHEAF_RAW(){other.__x}) {}
  template <class = void>
  SHEAF_ANY_FUNCTION void operator=(const SHEAF_ONE& other) volatile {
    __x = other.__x;
  }
};

struct SHEAF_TWO : sheaf::detail::narrow_pair<SHEAF_TWO, SHEAF_ONE, SHEAF_RAW(2)> {
  using narrow_pair::narrow_pair;
  SHEAF_TWO() = default;
};

#define SHEAF_FUNCTION(Result, name, parameters, ...) \
  SHEAF_ANY_FUNCTION Result name parameters { return __VA_ARGS__; }

// Conversions.
SHEAF_FUNCTION(float, SHEAF_NAME(__, 2float), (SHEAF_ONE a), a)
SHEAF_FUNCTION(SHEAF_ONE, SHEAF_NAME(__float2, ), (float a), a)
SHEAF_FUNCTION(SHEAF_ONE, SHEAF_NAME(__double2, ), (double a), a)
SHEAF_FUNCTION(float2, SHEAF_NAME(__, 22float2), (SHEAF_TWO a), {a.x, a.y})
SHEAF_FUNCTION(SHEAF_TWO, SHEAF_NAME(__float2, 2_rn), (float a), {a, a})
SHEAF_FUNCTION(SHEAF_TWO, SHEAF_NAME(__floats2, 2_rn), (float a, float b), {a, b})
SHEAF_FUNCTION(SHEAF_TWO, SHEAF_NAME(__float22, 2_rn), (float2 a), {a.x, a.y})
SHEAF_FUNCTION(short, SHEAF_NAME(__, _as_short), (SHEAF_ONE a), static_cast<short>(a.__x))
SHEAF_FUNCTION(unsigned short, SHEAF_NAME(__, _as_ushort), (SHEAF_ONE a), a.__x)
SHEAF_FUNCTION(SHEAF_ONE, SHEAF_NAME(__ushort_as_, ), (unsigned short bits), SHEAF_RAW(){bits})
SHEAF_FUNCTION(SHEAF_ONE, SHEAF_NAME(__short_as_, ), (short bits), SHEAF_RAW(){static_cast<unsigned short>(bits)})

// They are templates only so that a file pays for those that it uses.
#define SHEAF_FROM(mode, name, Number)                                    \
  template <sheaf::detail::rounding Mode = sheaf::detail::rounding::mode>                    \
  SHEAF_FUNCTION(SHEAF_ONE, SHEAF_NAME(__##name##2, _##mode), (Number a), \
                 sheaf::detail::to_narrow<Mode, SHEAF_ONE>(a))
#define SHEAF_FROM_AND_TO(mode, name, Integer)                             \
  SHEAF_FROM(mode, name, Integer)                                          \
  template <sheaf::detail::rounding Mode = sheaf::detail::rounding::mode>                     \
  SHEAF_FUNCTION(Integer, SHEAF_NAME(__, 2##name##_##mode), (SHEAF_ONE a), \
                 sheaf::detail::convert<Mode, Integer, float>(a))
#define SHEAF_ROUNDING_MODE(mode)                 \
  SHEAF_FROM(mode, float, float)                  \
  SHEAF_FROM_AND_TO(mode, short, short)           \
  SHEAF_FROM_AND_TO(mode, ushort, unsigned short) \
  SHEAF_FROM_AND_TO(mode, int, int)               \
  SHEAF_FROM_AND_TO(mode, uint, unsigned)         \
  SHEAF_FROM_AND_TO(mode, ll, long long)          \
  SHEAF_FROM_AND_TO(mode, ull, unsigned long long)
SHEAF_ROUNDING_MODE(rn)
SHEAF_ROUNDING_MODE(rz)
SHEAF_ROUNDING_MODE(ru)
SHEAF_ROUNDING_MODE(rd)

// Making pairs and taking them apart.
SHEAF_FUNCTION(SHEAF_TWO, SHEAF_BROADCAST, (SHEAF_ONE a), {a, a})
SHEAF_FUNCTION(SHEAF_TWO, SHEAF_NAME(make_, 2), (SHEAF_ONE a, SHEAF_ONE b), {a, b})
SHEAF_FUNCTION(SHEAF_TWO, SHEAF_NAME(__halves2, 2), (SHEAF_ONE a, SHEAF_ONE b), {a, b})
SHEAF_FUNCTION(SHEAF_TWO, __lowhigh2highlow, (SHEAF_TWO a), {a.y, a.x})
#define SHEAF_PART(part, member)                                                             \
  SHEAF_FUNCTION(float, __##part##2float, (SHEAF_TWO a), a.member)                           \
  SHEAF_FUNCTION(SHEAF_ONE, SHEAF_NAME(__##part##2, ), (SHEAF_TWO a), a.member)              \
  SHEAF_FUNCTION(SHEAF_TWO, SHEAF_NAME(__##part##2, 2), (SHEAF_TWO a), {a.member, a.member}) \
  SHEAF_FUNCTION(SHEAF_TWO, SHEAF_NAME(__##part##s2, 2), (SHEAF_TWO a, SHEAF_TWO b), {a.member, b.member})
SHEAF_PART(low, x)
SHEAF_PART(high, y)

// Arithmetic. Each has a form for one value and a form for a pair, and `a` and `b` are `float`s in its expression.
#define SHEAF_UNARY(one, two, ...)                \
  SHEAF_ANY_FUNCTION SHEAF_ONE one(SHEAF_ONE x) { \
    const float a = x;                            \
    return __VA_ARGS__;                           \
  }                                               \
  SHEAF_FUNCTION(SHEAF_TWO, two, (SHEAF_TWO a), {one(a.x), one(a.y)})
#define SHEAF_BINARY(Result, one, two, ...)                 \
  SHEAF_ANY_FUNCTION Result one(SHEAF_ONE x, SHEAF_ONE y) { \
    const float a = x, b = y;                               \
    return __VA_ARGS__;                                     \
  }                                                         \
  SHEAF_FUNCTION(SHEAF_TWO, two, (SHEAF_TWO a, SHEAF_TWO b), {one(a.x, b.x), one(a.y, b.y)})
#define SHEAF_SATURATING(name, op)                                            \
  SHEAF_FUNCTION(SHEAF_ONE, __h##name, (SHEAF_ONE a, SHEAF_ONE b), a op b)    \
  SHEAF_FUNCTION(SHEAF_TWO, __h##name##2, (SHEAF_TWO a, SHEAF_TWO b), a op b) \
  SHEAF_BINARY(SHEAF_ONE, __h##name##_sat, __h##name##2_sat, std::fmin(std::fmax(a op b, 0.0F), 1.0F))
SHEAF_SATURATING(add, +)
SHEAF_SATURATING(sub, -)
SHEAF_SATURATING(mul, *)
SHEAF_BINARY(SHEAF_ONE, __hdiv, __h2div, a / b)
SHEAF_BINARY(SHEAF_ONE, __hmax, __hmax2, std::fmax(a, b))
SHEAF_BINARY(SHEAF_ONE, __hmin, __hmin2, std::fmin(a, b))
SHEAF_BINARY(SHEAF_ONE, __hmax_nan, __hmax2_nan, a > b || a != a ? a : b)
SHEAF_BINARY(SHEAF_ONE, __hmin_nan, __hmin2_nan, a < b || a != a ? a : b)
SHEAF_FUNCTION(SHEAF_ONE, __hneg, (SHEAF_ONE a), -a)
SHEAF_FUNCTION(SHEAF_TWO, __hneg2, (SHEAF_TWO a), __builtin_bit_cast(SHEAF_TWO, __builtin_bit_cast(std::uint32_t, a) ^ 0x80008000U))
SHEAF_UNARY(__habs, __habs2, std::fabs(a))

SHEAF_FUNCTION(SHEAF_ONE, __hfma, (SHEAF_ONE a, SHEAF_ONE b, SHEAF_ONE c),
               SHEAF_RAW(){SHEAF_FORMAT::fma(a.__x, b.__x, c.__x)})
SHEAF_ANY_FUNCTION SHEAF_TWO __hfma2(SHEAF_TWO a, SHEAF_TWO b, SHEAF_TWO c) {
  return sheaf::detail::on_pairs(sheaf::detail::fma_of_vectors(),
                                 [](SHEAF_ONE x, SHEAF_ONE y, SHEAF_ONE z) { return __hfma(x, y, z); }, a, b, c);
}
#define SHEAF_FUSED(T, two)                                                                           \
  SHEAF_FUNCTION(T, __hfma##two##_sat, (T a, T b, T c), __hadd##two##_sat(__hfma##two(a, b, c), T{})) \
  SHEAF_FUNCTION(T, __hfma##two##_relu, (T a, T b, T c), __hmax##two##_nan(__hfma##two(a, b, c), T{}))
SHEAF_FUSED(SHEAF_ONE, )
SHEAF_FUSED(SHEAF_TWO, 2)

#define SHEAF_MATH(name) SHEAF_UNARY(h##name, h2##name, std::name(a))
SHEAF_MATH(ceil)
SHEAF_MATH(floor)
SHEAF_MATH(rint)
SHEAF_MATH(trunc)
SHEAF_MATH(sqrt)
SHEAF_MATH(sin)
SHEAF_MATH(cos)
SHEAF_MATH(exp)
SHEAF_MATH(exp2)
SHEAF_MATH(log)
SHEAF_MATH(log2)
SHEAF_MATH(log10)
SHEAF_UNARY(hexp10, h2exp10, __sheaf_exp10f(a))
SHEAF_UNARY(hrsqrt, h2rsqrt, __sheaf_rsqrtf(a))
SHEAF_UNARY(hrcp, h2rcp, 1 / a)

// Comparisons. A name with `u` is also true if either side is not a number, and one with `b` asks about both halves.
#define SHEAF_COMPARISON(name, ...)                        \
  SHEAF_BINARY(bool, __h##name, __h##name##2, __VA_ARGS__) \
  SHEAF_FUNCTION(bool, __hb##name##2, (SHEAF_TWO a, SHEAF_TWO b), __h##name(a.x, b.x) && __h##name(a.y, b.y))
#define SHEAF_OPPOSITES(name, opposite, ...) \
  SHEAF_COMPARISON(name, __VA_ARGS__)        \
  SHEAF_COMPARISON(opposite##u, !(__VA_ARGS__))
// clang-format off
SHEAF_OPPOSITES(eq, ne, a == b)
SHEAF_OPPOSITES(ne, eq, a < b || a > b)
SHEAF_OPPOSITES(lt, ge, a < b)
SHEAF_OPPOSITES(le, gt, a <= b)
SHEAF_OPPOSITES(gt, le, a > b)
SHEAF_OPPOSITES(ge, lt, a >= b)
// clang-format on
SHEAF_FUNCTION(bool, __hisnan, (SHEAF_ONE a), a != a)
SHEAF_FUNCTION(SHEAF_TWO, __hisnan2, (SHEAF_TWO a), {__hisnan(a.x), __hisnan(a.y)})
SHEAF_FUNCTION(int, __hisinf, (SHEAF_ONE a), (a == HUGE_VALF) - (a == -HUGE_VALF))

#undef SHEAF_OPPOSITES
#undef SHEAF_COMPARISON
#undef SHEAF_MATH
#undef SHEAF_FUSED
#undef SHEAF_SATURATING
#undef SHEAF_BINARY
#undef SHEAF_UNARY
#undef SHEAF_PART
#undef SHEAF_ROUNDING_MODE
#undef SHEAF_FROM_AND_TO
#undef SHEAF_FROM
#undef SHEAF_FUNCTION
#undef SHEAF_DATA_MEMBER
#undef SHEAF_NATIVE
#undef SHEAF_BROADCAST
#undef SHEAF_RAW
#undef SHEAF_NAME
#undef SHEAF_FORMAT
#undef SHEAF_TWO
#undef SHEAF_ONE
