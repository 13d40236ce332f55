/* The table through which a Python extension reaches `sheaf.usm_ndarray` (C99). C++ has <sheaf/python.hpp>.
 *
 * The marks are those of <sheaf/sheaf.h>. Functions need the GIL and set a Python exception when they fail, but for
 * the two that return a `sheaf_status`. The table only ever grows, under a higher version.
 */
#ifndef SHEAF_PYTHON_H
#define SHEAF_PYTHON_H

#include <Python.h>

#include <sheaf/sheaf.h>

#define SHEAF_PYTHON_VERSION 1
#define SHEAF_PYTHON_CAPSULE "sheaf._C_API"

typedef enum sheaf_dtype {
  SHEAF_BOOL,
  SHEAF_INT8,
  SHEAF_UINT8,
  SHEAF_INT16,
  SHEAF_UINT16,
  SHEAF_INT32,
  SHEAF_UINT32,
  SHEAF_INT64,
  SHEAF_UINT64,
  SHEAF_FLOAT16,
  SHEAF_FLOAT32,
  SHEAF_FLOAT64,
  SHEAF_COMPLEX64,
  SHEAF_COMPLEX128
} sheaf_dtype;

enum { SHEAF_ARRAY_C_CONTIGUOUS = 1, SHEAF_ARRAY_F_CONTIGUOUS = 2, SHEAF_ARRAY_WRITABLE = 4 };

/* None of this changes, and the pointers last, for as long as the array lives. */
typedef struct sheaf_array_layout {
  void* data; /* The first element. */
  const int64_t* shape;
  const int64_t* strides; /* In elements. Null stands for C's order when an array is made. */
  int ndim;
  int flags;
  sheaf_dtype dtype;
  sheaf_memory_kind kind;
} sheaf_array_layout;

typedef struct sheaf_python_table {
  uint32_t version;

  int (*is_array)(SHEAF_KEEP_POINTER PyObject* object);
  /* Returns 0, or -1 if the object is no array. Work on the array's queue may still be writing its elements. */
  int (*describe)(SHEAF_KEEP_POINTER PyObject* array, SHEAF_KEEP_POINTER sheaf_array_layout* layout);

  /* Of an array or a `sheaf.Queue`. The queue is in order, and Sheaf's own work on the array goes through it. */
  sheaf_status (*acquire_queue)(SHEAF_KEEP_POINTER PyObject* object, SHEAF_GIVE sheaf_queue* queue);
  sheaf_status (*release_queue)(SHEAF_TAKE sheaf_queue queue);

  /* These two give a new reference, or null. The array is on the queue of `like`, an array or a `sheaf.Queue`. */

  /* With new memory, in C's order. It reads the layout's `shape`, `ndim`, `dtype` and `kind`. */
  PyObject* (*create_array)(SHEAF_KEEP_POINTER PyObject* like, SHEAF_KEEP_POINTER const sheaf_array_layout* layout);
  /* On memory that `owner` keeps alive. The array holds `owner` until it and its queue's work on it have gone. */
  PyObject* (*create_view)(SHEAF_KEEP_POINTER PyObject* like, SHEAF_KEEP_POINTER const sheaf_array_layout* layout,
                           SHEAF_KEEP_POINTER PyObject* owner);
} sheaf_python_table;

/* Imports `sheaf`. Returns null, with an exception set, if that fails or the package is older than this header. */
static inline SHEAF_STATIC const sheaf_python_table* sheaf_python_import(void) {
  const sheaf_python_table* table = (const sheaf_python_table*)PyCapsule_Import(SHEAF_PYTHON_CAPSULE, 0);
  if (!table || table->version >= SHEAF_PYTHON_VERSION) return table;
  PyErr_SetString(PyExc_ImportError, "this extension was built for a newer version of sheaf");
  return NULL; /* NOLINT(modernize-use-nullptr) */
}

#endif
