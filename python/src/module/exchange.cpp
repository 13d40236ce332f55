// Memory to and from other libraries: DLPack's capsules, the buffer protocol, and copies with the host.
// sheaf/_exchange.py orders streams and speaks the protocols that are only dictionaries.
#include <bit>
#include <cstring>
#include <vector>

#include <sycl/usm.hpp>

#include "module/dlpack.hpp"
#include "module/module.hpp"

namespace sheaf::python {
namespace {

[[noreturn]] void refuse(const std::string& why) {
  PyErr_SetString(PyExc_BufferError, why.c_str());
  throw nb::python_error();
}

// It holds no Python object, so its deleter may run on any thread, and after Python has finalised.
template <class Managed>
struct Export {
  Managed managed{};
  Array array;

  static void destroy(Managed* managed) {
    const std::unique_ptr<Export> self(static_cast<Export*>(managed->context));
    Block::drop_without_gil(std::move(self->array.block));
  }

  static void destroy_unused(PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, Managed::name) == 0) return;
    destroy(static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::name)));
  }
};

template <class Managed>
nb::object to_capsule(const Array& array, std::int32_t device_type, std::int32_t device_id, bool is_copy) {
  std::unique_ptr<Export<Managed>> held(new Export<Managed>{{}, array});
  Managed& managed = held->managed;
  const auto code = static_cast<std::uint8_t>(std::strchr(dlpack::kinds, facts(array.dtype).kind) - dlpack::kinds);
  managed.tensor = {array.data,
                    device_type,
                    device_id,
                    array.shape.size(),
                    code,
                    static_cast<std::uint8_t>(8 * array.item_size()),
                    1,
                    held->array.shape.begin(),
                    held->array.strides.begin(),
                    0};
  managed.context = held.get();
  managed.deleter = Export<Managed>::destroy;
  if constexpr (std::is_same_v<Managed, dlpack::Versioned>) {
    managed.major = 1;
    if (!array.is_writable) managed.flags |= dlpack::read_only;
    if (is_copy) managed.flags |= dlpack::is_copied;
  } else if (!array.is_writable) {
    refuse("the array is read-only, which DLPack before 1.0 cannot say");
  }
  array.block->expose(device_type != dlpack::cpu ? Block::Exposure::on_other_streams : Block::Exposure::exposed);
  PyObject* capsule = PyCapsule_New(&managed, Managed::name, Export<Managed>::destroy_unused);
  if (capsule == nullptr) throw nb::python_error();
  static_cast<void>(held.release());  // NOLINT(bugprone-unused-return-value): the capsule owns it.
  return nb::steal(capsule);
}

// Calls `visit` with the capsule's structure.
template <class Visit>
nb::object open_capsule(nb::handle object, const Visit& visit) {
  PyObject* capsule = object.ptr();
  if (PyCapsule_IsValid(capsule, dlpack::Unversioned::name) != 0) {
    return visit(*static_cast<dlpack::Unversioned*>(PyCapsule_GetPointer(capsule, dlpack::Unversioned::name)));
  }
  if (PyCapsule_IsValid(capsule, dlpack::Versioned::name) != 0) {
    auto& managed = *static_cast<dlpack::Versioned*>(PyCapsule_GetPointer(capsule, dlpack::Versioned::name));
    if (managed.major != 1) refuse("the capsule is of DLPack " + std::to_string(managed.major) + ", not 1");
    return visit(managed);
  }
  if (PyCapsule_IsValid(capsule, dlpack::Unversioned::used_name) != 0 ||
      PyCapsule_IsValid(capsule, dlpack::Versioned::used_name) != 0) {
    throw std::invalid_argument("the DLPack capsule has been consumed already");
  }
  throw WrongType("expected a DLPack capsule or an object with __dlpack__, not " + name_of_type(capsule));
}

DType dtype_of(const dlpack::Tensor& tensor) {
  for (int index = 0; index < dtype_count && tensor.lanes == 1 && tensor.code < sizeof dlpack::kinds; ++index) {
    const DTypeFacts& each = dtype_facts[index];
    if (each.kind == dlpack::kinds[tensor.code] && 8 * each.size == tensor.bits) return static_cast<DType>(index);
  }
  refuse("no dtype has DLPack's type code " + std::to_string(tensor.code) + " with " + std::to_string(tensor.bits) +
         " bits and " + std::to_string(tensor.lanes) + " lanes");
}

// The queue is on the tensor's device.
nb::object from_capsule(nb::handle capsule, const QueueObject& queue) {
  Block::release_owners();
  return open_capsule(capsule, [&]<class Managed>(Managed& managed) {
    const dlpack::Tensor& tensor = managed.tensor;
    if (tensor.ndim < 0 || (tensor.ndim != 0 && tensor.shape == nullptr))
      refuse("the DLPack tensor has no valid shape");
    const UsmType type = tensor.device_type == dlpack::cuda           ? UsmType::device
                         : tensor.device_type == dlpack::cuda_managed ? UsmType::shared
                                                                      : UsmType::host;
    bool is_writable = true;
    if constexpr (std::is_same_v<Managed, dlpack::Versioned>) is_writable = (managed.flags & dlpack::read_only) == 0;
    const auto release = [](void* erased) {
      const nb::error_scope pending;  // The array may be going because of an exception.
      if (auto* owned = static_cast<Managed*>(erased); owned->deleter != nullptr) owned->deleter(owned);
    };
    Array array =
        Array::import(static_cast<char*>(tensor.data) + tensor.byte_offset, Dims(tensor.shape, tensor.ndim),
                      tensor.strides, dtype_of(tensor), is_writable, {queue.queue, type}, {release, &managed});
    PyCapsule_SetName(capsule.ptr(), Managed::used_name);
    return to_python(std::move(array));
  });
}

class HostBuffer : public Py_buffer {
 public:
  HostBuffer(nb::handle host, int flags) : Py_buffer() {
    if (PyObject_GetBuffer(host.ptr(), this, flags) != 0) throw nb::python_error();
  }
  HostBuffer(const HostBuffer&) = delete;
  ~HostBuffer() { PyBuffer_Release(this); }
};

nb::object copy_of(const void* elements, const Dims& shape, DType dtype, nb::handle queue, nb::handle usm_type) {
  Array array = Array::allocate(shape, dtype, {choose_queue(nb::none(), queue), usm_type_from(usm_type)});
  copy_now(array.queue(), array.data, elements, array.size() * array.item_size());
  return to_python(std::move(array));
}

// Both take a C-contiguous array of NumPy's.
nb::object upload(nb::handle host, nb::handle dtype, nb::handle queue, nb::handle usm_type) {
  const DType type = dtype_from(dtype);
  const HostBuffer view(host, PyBUF_ND);
  return copy_of(view.buf, Dims(view.shape, view.ndim), type, queue, usm_type);
}

// None unless the list has elements, and they are all Python's floats, or all integers of 64 bits.
nb::object upload_flat(const nb::list& list, nb::handle queue, nb::handle usm_type) {
  if (list.empty()) return nb::none();
  const bool is_real = PyFloat_CheckExact(list[0].ptr());
  std::vector<std::int64_t> words;
  words.reserve(list.size());
  for (const nb::handle item : list) {
    if (!Py_IS_TYPE(item.ptr(), is_real ? &PyFloat_Type : &PyLong_Type)) return nb::none();
    int overflow = 0;
    words.push_back(is_real ? std::bit_cast<std::int64_t>(PyFloat_AsDouble(item.ptr()))
                            : PyLong_AsLongLongAndOverflow(item.ptr(), &overflow));
    if (overflow != 0) return nb::none();
  }
  return copy_of(words.data(), {std::ssize(words)}, is_real ? DType::float64 : DType::int64, queue, usm_type);
}

void download(nb::handle x, nb::handle host) {
  const Array& array = array_from(x);
  const HostBuffer view(host, PyBUF_WRITABLE);
  copy_now(array.queue(), view.buf, dense(array, array.dtype).data, view.len);
}

}  // namespace

void copy_now(Queue& queue, void* destination, const void* source, std::size_t bytes) {
  constexpr std::size_t small = 1 << 16;
  if (!queue.is_cpu() && queue.ends_soon()) return copy_and_wait(queue, destination, source, bytes);
  wait_for(queue);
  if (!queue.is_cpu() || bytes > small) return copy_and_wait(queue, destination, source, bytes);
  if (bytes != 0) std::memcpy(destination, source, bytes);
}

Scalar only_element(const Array& array) {
  if (array.size() != 1) {
    throw std::invalid_argument("an array of shape " + array.shape.spelt() + " is not one number; use any() or all()");
  }
  Element element{};
  copy_now(array.queue(), element.bytes, array.data, array.item_size());
  return Scalar::decode(element, array.dtype);
}

Array import_owned_by(nb::handle owner, void* data, const Dims& shape, const std::int64_t* strides, DType dtype,
                      bool is_writable, Place place) {
  Block::release_owners();
  const auto release = [](void* object) { Py_DECREF(static_cast<PyObject*>(object)); };
  Array array = Array::import(data, shape, strides, dtype, is_writable, place, {release, owner.ptr()});
  owner.inc_ref();
  return array;
}

int get_buffer(PyObject* exporter, Py_buffer* view, int flags) {
  view->obj = nullptr;
  return or_else(-1, [&] {
    const Array& array = array_from(exporter);
    const auto asks = [&](int flag) { return (flags & flag) == flag; };
    const bool is_c = array.is_contiguous(), is_fortran = array.is_contiguous(Order::fortran);
    if (array.place().type == UsmType::device && !array.queue().is_cpu()) {
      refuse("the host cannot use device memory; sheaf.asnumpy copies it");
    }
    if (asks(PyBUF_WRITABLE) && !array.is_writable) refuse("the array is read-only");
    if (((asks(PyBUF_C_CONTIGUOUS) || !asks(PyBUF_STRIDES)) && !is_c) || (asks(PyBUF_F_CONTIGUOUS) && !is_fortran) ||
        (asks(PyBUF_ANY_CONTIGUOUS) && !is_c && !is_fortran)) {
      refuse("the array is not contiguous in the order that was asked for");
    }
    array.block->expose();
    wait_for(array.queue());
    auto* strides = new Dims(array.strides);
    for (std::int64_t& stride : *strides) stride *= array.item_size();
    *view = {.buf = array.data,
             .obj = Py_NewRef(exporter),
             .len = array.size() * array.item_size(),
             .itemsize = array.item_size(),
             .readonly = array.is_writable ? 0 : 1,
             .ndim = asks(PyBUF_ND) ? array.shape.size() : 1,
             .format = asks(PyBUF_FORMAT) ? const_cast<char*>(facts(array.dtype).format) : nullptr,
             .shape = asks(PyBUF_ND) ? const_cast<std::int64_t*>(array.shape.begin()) : nullptr,
             .strides = asks(PyBUF_STRIDES) ? strides->begin() : nullptr,
             .suboffsets = nullptr,
             .internal = strides};
    array.queue().count_host_views(1);
    return 0;
  });
}

void release_buffer(PyObject* exporter, Py_buffer* view) {
  as_array(exporter)->queue().count_host_views(-1);
  delete static_cast<Dims*>(view->internal);
}

void add_exchange(nb::module_& module) {
  using nb::handle;
  module.def("to_capsule", [](handle x, std::int32_t type, std::int32_t id, bool is_versioned, bool is_copy) {
    return (is_versioned ? to_capsule<dlpack::Versioned> : to_capsule<dlpack::Unversioned>)(array_from(x), type, id,
                                                                                            is_copy);
  });
  module.def("from_capsule", from_capsule);
  module.def(
      "device_of_capsule",
      [](handle capsule) {
        return open_capsule(capsule, [](const auto& managed) -> nb::object {
          return nb::make_tuple(managed.tensor.device_type, managed.tensor.device_id);
        });
      },
      "capsule"_a.none());
  module.def("upload_flat", upload_flat, "list"_a, "queue"_a.none(), "usm_type"_a.none());
  module.def("upload", upload, "host"_a, "dtype"_a, "queue"_a.none(), "usm_type"_a.none());
  module.def("download", download);
  module.def("expose", [](handle x, bool is_for_streams) {
    const Array& array = array_from(x);
    array.block->expose(is_for_streams ? Block::Exposure::on_other_streams : Block::Exposure::exposed);
    return reinterpret_cast<std::uintptr_t>(array.data);
  });
  module.def(
      "wrap",
      [](handle owner, std::uintptr_t address, handle shape, handle strides, handle dtype, bool is_writable,
         const QueueObject& queue, handle usm_type) {
        const Dims lengths = dims_from(shape), steps = strides.is_none() ? lengths : dims_from(strides);
        if (lengths.size() != steps.size()) throw std::invalid_argument("the shape and the strides differ in length");
        return to_python(import_owned_by(owner, reinterpret_cast<void*>(address), lengths,
                                         strides.is_none() ? nullptr : steps.begin(), dtype_from(dtype), is_writable,
                                         {queue.queue, usm_type_from(usm_type)}));
      },
      "owner"_a, "address"_a, "shape"_a, "strides"_a.none(), "dtype"_a, "is_writable"_a, "queue"_a, "usm_type"_a);
  // The kind of Sheaf's own memory that the address lies in, or None.
  module.def("usm_type_at", [](std::uintptr_t address, const QueueObject& queue) {
    const auto kind = sycl::get_pointer_type(reinterpret_cast<void*>(address), queue.queue->native().get_context());
    using sycl::usm::alloc;
    if (kind == alloc::unknown) return nb::object(nb::none());
    return nb::cast(name_of(kind == alloc::device   ? UsmType::device
                            : kind == alloc::shared ? UsmType::shared
                                                    : UsmType::host));
  });
}

}  // namespace sheaf::python
