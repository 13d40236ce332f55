// The members `xy()`, `wzyx()`, `bgra()` and so on of `vec_interface`: each sequence of 2 to 4 names from one set.
//
// A macro cannot expand inside itself, so each length has a loop of its own.

#define SHEAF_SWIZZLE(name, ...) SHEAF_CONST_AND_NOT(, name, checked<__VA_ARGS__>(self()))

#define SHEAF_SWIZZLES_OF_4(A, B, C, D, name, ...) \
  SHEAF_SWIZZLE(name, __VA_ARGS__)                 \
  SHEAF_SWIZZLE(name##A, __VA_ARGS__, 0)           \
  SHEAF_SWIZZLE(name##B, __VA_ARGS__, 1)           \
  SHEAF_SWIZZLE(name##C, __VA_ARGS__, 2)           \
  SHEAF_SWIZZLE(name##D, __VA_ARGS__, 3)

#define SHEAF_SWIZZLES_OF_3(A, B, C, D, name, ...)         \
  SHEAF_SWIZZLE(name, __VA_ARGS__)                         \
  SHEAF_SWIZZLES_OF_4(A, B, C, D, name##A, __VA_ARGS__, 0) \
  SHEAF_SWIZZLES_OF_4(A, B, C, D, name##B, __VA_ARGS__, 1) \
  SHEAF_SWIZZLES_OF_4(A, B, C, D, name##C, __VA_ARGS__, 2) \
  SHEAF_SWIZZLES_OF_4(A, B, C, D, name##D, __VA_ARGS__, 3)

#define SHEAF_SWIZZLES_OF_2(A, B, C, D, name, index) \
  SHEAF_SWIZZLES_OF_3(A, B, C, D, name##A, index, 0) \
  SHEAF_SWIZZLES_OF_3(A, B, C, D, name##B, index, 1) \
  SHEAF_SWIZZLES_OF_3(A, B, C, D, name##C, index, 2) \
  SHEAF_SWIZZLES_OF_3(A, B, C, D, name##D, index, 3)

#define SHEAF_SWIZZLES(A, B, C, D)      \
  SHEAF_SWIZZLES_OF_2(A, B, C, D, A, 0) \
  SHEAF_SWIZZLES_OF_2(A, B, C, D, B, 1) \
  SHEAF_SWIZZLES_OF_2(A, B, C, D, C, 2) \
  SHEAF_SWIZZLES_OF_2(A, B, C, D, D, 3)

SHEAF_SWIZZLES(x, y, z, w)
SHEAF_SWIZZLES(r, g, b, a)

#undef SHEAF_SWIZZLES
#undef SHEAF_SWIZZLES_OF_2
#undef SHEAF_SWIZZLES_OF_3
#undef SHEAF_SWIZZLES_OF_4
#undef SHEAF_SWIZZLE
