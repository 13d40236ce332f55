/* The ownership marks of <sheaf/sheaf.h>. Clang's handle checker follows only the family that is named "Fuchsia". */
#ifndef SHEAF_DETAIL_OWNERSHIP_H
#define SHEAF_DETAIL_OWNERSHIP_H

#ifdef __has_attribute
#if __has_attribute(acquire_handle)
#define SHEAF_GIVE __attribute__((acquire_handle("Fuchsia")))
#define SHEAF_TAKE __attribute__((release_handle("Fuchsia")))
#define SHEAF_KEEP __attribute__((use_handle("Fuchsia")))
#endif
#endif

#ifndef SHEAF_GIVE
#define SHEAF_GIVE
#define SHEAF_TAKE
#define SHEAF_KEEP
#endif

#define SHEAF_KEEP_POINTER
#define SHEAF_STATIC

#endif
