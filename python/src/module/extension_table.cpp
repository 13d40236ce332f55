// The functions behind <sheaf/python.h>.
#include <sheaf/python.h>

#include <sheaf/sycl_handles.hpp>

#include "module/module.hpp"

namespace sheaf::python {
namespace {

static_assert(SHEAF_COMPLEX128 + 1 == dtype_count && SHEAF_FLOAT16 == static_cast<int>(DType::float16));
static_assert(SHEAF_MEMORY_HOST == static_cast<int>(UsmType::host));

const std::shared_ptr<Queue>* queue_of(PyObject* object) {
  if (object == nullptr) return nullptr;
  if (const Array* array = as_array(object)) return &array->block->queue();
  const QueueObject* queue = as_queue(object);
  return queue != nullptr ? &queue->queue : nullptr;
}

Place place_for(PyObject* like, const sheaf_array_layout* layout) {
  const std::shared_ptr<Queue>* queue = queue_of(like);
  if (queue == nullptr) throw WrongType("a new array needs a usm_ndarray or a sheaf.Queue to say where it goes");
  if (layout == nullptr || layout->ndim < 0 || (layout->ndim != 0 && layout->shape == nullptr) ||
      static_cast<unsigned>(layout->dtype) >= dtype_count || static_cast<unsigned>(layout->kind) > SHEAF_MEMORY_HOST) {
    throw std::invalid_argument("the layout has no valid shape, dtype or kind of memory");
  }
  return {*queue, static_cast<UsmType>(layout->kind)};
}

int describe(PyObject* object, sheaf_array_layout* layout) {
  return or_else(-1, [&] {
    if (object == nullptr || layout == nullptr) throw std::invalid_argument("the array or the layout is null");
    const Array& array = array_from(object);
    array.block->expose();
    const int flags = (array.is_contiguous() ? SHEAF_ARRAY_C_CONTIGUOUS : 0) |
                      (array.is_contiguous(Order::fortran) ? SHEAF_ARRAY_F_CONTIGUOUS : 0) |
                      (array.is_writable ? SHEAF_ARRAY_WRITABLE : 0);
    *layout = {array.data,
               array.shape.begin(),
               array.strides.begin(),
               array.shape.size(),
               flags,
               static_cast<sheaf_dtype>(array.dtype),
               static_cast<sheaf_memory_kind>(array.place().type)};
    return 0;
  });
}

sheaf_status acquire_queue(PyObject* object, sheaf_queue* given) {
  if (given == nullptr) return SHEAF_ERROR_ARGUMENT;
  *given = nullptr;
  const std::shared_ptr<Queue>* queue = queue_of(object);
  if (queue == nullptr) return SHEAF_ERROR_ARGUMENT;
  try {
    *given = acquire_handle((*queue)->lend());
    return SHEAF_OK;
  } catch (const std::exception&) {
    return SHEAF_ERROR_OUT_OF_MEMORY;
  }
}

PyObject* create_array(PyObject* like, const sheaf_array_layout* layout) {
  return object_or_null([&] {
    const Place place = place_for(like, layout);
    return to_python(Array::allocate(Dims(layout->shape, layout->ndim), static_cast<DType>(layout->dtype), place,
                                     Order::c, Block::Exposure::exposed));
  });
}

PyObject* create_view(PyObject* like, const sheaf_array_layout* layout, PyObject* owner) {
  return object_or_null([&] {
    const Place place = place_for(like, layout);
    if (owner == nullptr) throw std::invalid_argument("the owner is null");
    return to_python(import_owned_by(owner, layout->data, Dims(layout->shape, layout->ndim), layout->strides,
                                     static_cast<DType>(layout->dtype), (layout->flags & SHEAF_ARRAY_WRITABLE) != 0,
                                     place));
  });
}

constexpr sheaf_python_table table{
    .version = SHEAF_PYTHON_VERSION,
    .is_array = [](PyObject* object) { return object != nullptr && as_array(object) != nullptr ? 1 : 0; },
    .describe = describe,
    .acquire_queue = acquire_queue,
    .release_queue = sheaf_queue_release,
    .create_array = create_array,
    .create_view = create_view,
};

}  // namespace

void add_extension_table(nb::module_& module) { module.attr("_C_API") = nb::capsule(&table, SHEAF_PYTHON_CAPSULE); }

}  // namespace sheaf::python
