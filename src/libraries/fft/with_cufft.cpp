// Transforms on NVIDIA's GPUs.
#include <atomic>
#include <cstdlib>
#include <map>

#include "libraries/common/nvidia.hpp"
#include "libraries/fft/providers.hpp"

namespace sheaf::detail::libraries {
namespace {

// cuFFT takes a layout as the sizes of an array that encloses the data.
struct Embedding {
  Embedding(const FftShape& shape, bool of_output) {
    const FftLayout& layout = shape.layout(of_output);
    sizes[0] = shape.length(0, of_output);
    for (int axis = 1; axis < shape.rank; ++axis) {
      sizes[axis] = layout.strides[axis - 1] / layout.strides[axis];
      if (layout.strides[axis - 1] % layout.strides[axis] == 0 && sizes[axis] >= shape.length(axis, of_output))
        continue;
      throw Error(Error::Kind::unsupported,
                  "cuFFT needs each stride to be a multiple of the next, and to span its axis");
    }
    stride = layout.strides[shape.rank - 1];
    distance = shape.batch > 1 ? layout.distance : layout.strides[0] * sizes[0];
  }

  Index sizes[3]{};
  Index stride, distance;
};

// The last part of the name of the function that runs it, and its `cufftType`.
struct CufftType {
  const char* name;
  int number;
};

int type_index(const FftShape& shape) { return static_cast<int>(shape.kind) + (shape.is_double ? 3 : 0); }
constexpr CufftType cufft_types[] = {{"C2C", 0x29}, {"R2C", 0x2a}, {"C2R", 0x2c},
                                     {"Z2Z", 0x69}, {"D2Z", 0x6a}, {"Z2D", 0x6c}};

std::atomic<bool> cufft_may_have_gone{false};

}  // namespace

// One of cuFFT's plans has one workspace, so each stream has its own, and so has each node of a graph.
class CufftPlans {
 public:
  ~CufftPlans() {
    if (cufft_may_have_gone) return;
    for (const auto& [user, plan] : plans_) call_vendor(cufft().find("cufftDestroy"), plan.handle);
  }

  void run(const void* user, const FftShape& shape, const FftCall& call, void* stream) {
    static void* const set_stream = cufft().find("cufftSetStream");
    const std::lock_guard lock(mutex_);
    if (execute_ == nullptr) execute_ = cufft().find(std::string("cufftExec") + cufft_types[type_index(shape)].name);
    auto found = plans_.find(user);
    if (found == plans_.end()) found = plans_.emplace(user, Plan{make(shape)}).first;
    Plan& plan = found->second;
    if (stream != plan.stream) check_status(call_vendor(set_stream, plan.handle, stream), "cuFFT", "SetStream");
    plan.stream = stream;
    check_status(call_vendor(execute_, plan.handle, call.input, call.output, call.is_inverse ? 1 : -1), "cuFFT",
                 "Exec");
  }

 private:
  struct Plan {
    int handle;
    void* stream = nullptr;
  };

  static int make(const FftShape& shape) {
    const Embedding input(shape, false), output(shape, true);
    int plan = 0;
    std::size_t workspace = 0;
    check_status(call_vendor(cufft().find("cufftCreate"), &plan), "cuFFT", "Create");
    const int status = call_vendor(cufft().find("cufftMakePlanMany64"), plan, shape.rank, shape.lengths.data(),
                                   input.sizes, input.stride, input.distance, output.sizes, output.stride,
                                   output.distance, cufft_types[type_index(shape)].number, shape.batch, &workspace);
    if (status != 0) call_vendor(cufft().find("cufftDestroy"), plan);
    check_status(status, "cuFFT", "MakePlanMany64");
    // This comes after cuFFT's own hooks, and so runs before them.
    [[maybe_unused]] static const int hook = std::atexit([] { cufft_may_have_gone = true; });
    return plan;
  }

  std::mutex mutex_;
  std::map<const void*, Plan> plans_;
  void* execute_ = nullptr;
};

namespace {

struct CufftCall {
  bool copies_input() const {
    return shape.kind == FftKind::complex_to_real && !call.may_destroy_input && call.input != call.output;
  }

  void operator()(void* stream) const {
    FftCall own = call;
    std::optional<StreamMemory> copy;
    if (copies_input()) {
      static void* const copy_bytes = cuda_driver().find("cuMemcpyAsync");
      const Index bytes = shape.extent_bytes(false);
      own.input = copy.emplace(bytes, stream).get();
      check_status(call_vendor(copy_bytes, own.input, call.input, bytes, stream), "CUDA", "cuMemcpyAsync");
    }
    plans->run(is_capturing(stream) ? this : stream, shape, own, stream);
  }

  std::shared_ptr<CufftPlans> plans;
  FftShape shape;
  FftCall call;
};

}  // namespace

std::shared_ptr<CufftPlans> make_cufft_plans() { return std::make_shared<CufftPlans>(); }

void check_for_cufft(const FftShape& shape) {
  if (!cufft()) {
    throw Error(Error::Kind::unsupported,
                "Fourier transforms on this GPU need cuFFT: install NVIDIA's package libcufft, "
                "or nvidia-cufft from PyPI with its folder in LD_LIBRARY_PATH");
  }
  [[maybe_unused]] const Embedding input(shape, false), output(shape, true);
}

void run_with_cufft(Destination& destination, const std::shared_ptr<CufftPlans>& kept, const FftShape& shape,
                    const FftCall& call) {
  const Index alignment = shape.is_double ? 16 : 8;
  if ((reinterpret_cast<Index>(call.input) | reinterpret_cast<Index>(call.output)) % alignment != 0) {
    throw Error(Error::Kind::unsupported, "cuFFT needs the input and the output to be aligned as complex numbers are");
  }
  CufftCall transform{kept, shape, call};
  const bool is_brief = !transform.copies_input();
  destination.submit_on_stream("fft", is_brief, std::move(transform));
}

}  // namespace sheaf::detail::libraries
