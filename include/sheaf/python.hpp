// `sheaf.usm_ndarray` for extensions in C++. <sheaf/nanobind.hpp> and <sheaf/pybind11.hpp> make it a parameter type.
//
// Making, copying and destroying one needs the GIL, and its getters do not. Work that is submitted to `get_queue()` is
// ordered with Python's, and its arrays may be dropped at once: their memory lasts until the work has ended.
#pragma once

#include <sheaf/python.h>

#include <complex>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include <sheaf/sycl_handles.hpp>
#include <sycl/half.hpp>

namespace sheaf {

// Stands for the Python exception that has been set. The binding headers pass that on.
class python_error : public std::exception {
 public:
  const char* what() const noexcept override { return "a Python exception has been set"; }
};

namespace detail {

// Not a guarded static, whose lock could deadlock with the GIL while `sheaf` is being imported.
SHEAF_LOCAL inline const sheaf_python_table& python_table() {
  static const sheaf_python_table* table = nullptr;
  if (table == nullptr) table = sheaf_python_import();
  if (table == nullptr) throw python_error();
  return *table;
}

template <class T>
constexpr sheaf_dtype dtype_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return SHEAF_BOOL;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<sheaf_dtype>(SHEAF_INT8 + 2 * __builtin_ctz(sizeof(T)) + std::is_unsigned_v<T>);
  } else if constexpr (std::is_same_v<T, sycl::half> || std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return static_cast<sheaf_dtype>(SHEAF_FLOAT16 + __builtin_ctz(sizeof(T) / 2));
  } else {
    static_assert(std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>,
                  "no usm_ndarray has elements of this type");
    return sizeof(T) == 8 ? SHEAF_COMPLEX64 : SHEAF_COMPLEX128;
  }
}

}  // namespace detail

class usm_ndarray {
 public:
  // No array: only assignment and `ptr` may be used.
  usm_ndarray() = default;
  // Takes a reference of its own.
  explicit usm_ndarray(PyObject* array) {
    if (detail::python_table().describe(array, &layout_) != 0) throw python_error();
    Py_INCREF(object_ = array);
  }
  usm_ndarray(const usm_ndarray& other) : object_(other.object_), layout_(other.layout_) { Py_XINCREF(object_); }
  usm_ndarray(usm_ndarray&& other) noexcept : object_(std::exchange(other.object_, nullptr)), layout_(other.layout_) {}
  usm_ndarray& operator=(usm_ndarray other) noexcept {
    std::swap(object_, other.object_);
    layout_ = other.layout_;
    return *this;
  }
  ~usm_ndarray() { Py_XDECREF(object_); }

  static bool check(PyObject* object) { return detail::python_table().is_array(object) != 0; }

  // A C-contiguous array with unset elements, on the queue and in the kind of memory that `like` has.
  static usm_ndarray empty(const std::vector<std::int64_t>& shape, sheaf_dtype dtype, const usm_ndarray& like) {
    const sheaf_array_layout layout{nullptr, shape.data(), nullptr,          static_cast<int>(shape.size()),
                                    0,       dtype,        like.layout_.kind};
    const std::unique_ptr<PyObject, void (*)(PyObject*)> made(
        detail::python_table().create_array(like.object_, &layout), Py_DecRef);
    if (!made) throw python_error();
    return usm_ndarray(made.get());
  }

  // It stays the array's.
  PyObject* ptr() const { return object_; }

  sycl::queue get_queue() const {
    const sheaf_python_table& table = detail::python_table();
    sheaf_queue given = nullptr;
    if (const sheaf_status status = table.acquire_queue(object_, &given); status != SHEAF_OK) {
      if (status == SHEAF_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
      throw std::invalid_argument("this usm_ndarray holds no array");
    }
    const std::unique_ptr<sheaf_queue_handle, sheaf_status (*)(sheaf_queue)> held(given, table.release_queue);
    return to_sycl(given);
  }
  sycl::device get_device() const { return get_queue().get_device(); }

  char* get_data() const { return static_cast<char*>(layout_.data); }
  // Throws std::invalid_argument if the elements are of another type, or `T` is not const and they are read-only.
  template <class T>
  T* get_data() const {
    if (detail::dtype_of<std::remove_const_t<T>>() != layout_.dtype) {
      throw std::invalid_argument("the array's dtype is not the one that this function works on");
    }
    if (!std::is_const_v<T> && !is_writable()) throw std::invalid_argument("the array is read-only");
    return static_cast<T*>(layout_.data);
  }

  int get_ndim() const { return layout_.ndim; }
  std::int64_t get_shape(int axis) const {
    if (axis < 0 || axis >= layout_.ndim) throw std::out_of_range("the array has no such axis");
    return layout_.shape[axis];
  }
  SHEAF_FLAG_DEPENDENT std::vector<std::int64_t> get_shape_vector() const {
    return {layout_.shape, layout_.shape + layout_.ndim};
  }
  // In elements.
  SHEAF_FLAG_DEPENDENT std::vector<std::int64_t> get_strides_vector() const {
    return {layout_.strides, layout_.strides + layout_.ndim};
  }
  std::int64_t get_size() const {
    std::int64_t size = 1;
    for (int axis = 0; axis < layout_.ndim; ++axis) size *= layout_.shape[axis];
    return size;
  }
  // The lowest and the highest offset of an element from the first, in elements. Both are 0 if there is none.
  std::pair<std::int64_t, std::int64_t> get_minmax_offsets() const {
    std::pair<std::int64_t, std::int64_t> offsets{0, 0};
    for (int axis = get_size() == 0 ? -1 : layout_.ndim - 1; axis >= 0; --axis) {
      (layout_.strides[axis] < 0 ? offsets.first : offsets.second) += (layout_.shape[axis] - 1) * layout_.strides[axis];
    }
    return offsets;
  }

  sheaf_dtype get_typenum() const { return layout_.dtype; }
  int get_elemsize() const {
    constexpr int sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 8, 16};
    return sizes[layout_.dtype];
  }
  sheaf_memory_kind get_usm_type() const { return layout_.kind; }
  int get_flags() const { return layout_.flags; }
  bool is_c_contiguous() const { return (layout_.flags & SHEAF_ARRAY_C_CONTIGUOUS) != 0; }
  bool is_f_contiguous() const { return (layout_.flags & SHEAF_ARRAY_F_CONTIGUOUS) != 0; }
  bool is_writable() const { return (layout_.flags & SHEAF_ARRAY_WRITABLE) != 0; }

 private:
  PyObject* object_ = nullptr;
  sheaf_array_layout layout_{};
};

// Whether work on `queue` is ordered with all the arrays' own.
template <class... Arrays>
bool queues_are_compatible(const sycl::queue& queue, const Arrays&... arrays) {
  return ((arrays.get_queue() == queue) && ...);
}

}  // namespace sheaf
