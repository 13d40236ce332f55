/* Clang's handle checker knows handles and statuses by their types' names, and handles have to be integers. So that is
 * what they are while a C file is being analysed. C++ overloads on these types, and keeps them. */
#if defined(__clang_analyzer__) && !defined(__cplusplus)
typedef uintptr_t zx_handle_t;
typedef int zx_status_t;
#define sheaf_status zx_status_t
#define sheaf_device zx_handle_t
#define sheaf_context zx_handle_t
#define sheaf_queue zx_handle_t
#define sheaf_event zx_handle_t
#define sheaf_memory zx_handle_t
/* Programs set handles to NULL, and compare them with it. */
#pragma clang diagnostic ignored "-Wint-conversion"
#pragma clang diagnostic ignored "-Wpointer-integer-compare"
#endif
