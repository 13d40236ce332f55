// BLAS on NVIDIA's GPUs: cuBLAS 12 or later, through its 64-bit interface.
#include <cctype>

#include "libraries/blas/providers.hpp"
#include "libraries/common/nvidia.hpp"

namespace sheaf::detail::libraries {
namespace {

// Where cuBLAS has no batched form, a longer batch is one portable kernel, and not a call for each item.
constexpr Index longest_loop = 16;

void* find_in_cublas(std::string name, const char* suffix) {
  name[0] = static_cast<char>(std::toupper(name[0]));
  return cublas().find("cublas" + name + suffix);
}

struct CublasCall {
  CublasCall(const BlasCall& call, element given, void* stream)
      : handle(NvidiaHandle::Library::blas, stream), arguments(handle.get()), type(given) {
    handle.set_pointer_mode(call.alpha.is_indirect || is_reduction(call.routine));
  }

  void option(auto given) { arguments.add(given); }
  void size(Index value, const char*) { arguments.add(value); }
  void factor(const scalar& given, const char*, bool) {
    arguments.add(given.is_indirect ? given.address : &(factors[factor_count++] = ScalarBytes(given, type)));
  }
  void operand(const Operand& given, const OperandUse&) {
    arguments.add(given.data);
    if (tells_types) arguments.add(cuda_type_of(given.type));
    arguments.add(given.step);
    if (tells_strides) arguments.add(given.stride);
  }

  NvidiaHandle handle;
  Arguments arguments;
  element type;  // Of the factors.
  bool tells_types = false, tells_strides = false;
  ScalarBytes factors[2];
  int factor_count = 0;
};

// cuBLAS takes both factors from the same side, and in just the type of the arithmetic.
struct FactorsFit {
  void option(auto) {}
  void size(Index, const char*) {}
  void factor(const scalar& given, const char*, bool is_real) {
    holds &= given.is_indirect == are_indirect && (!are_indirect || given.type == (is_real ? real_of(type) : type));
  }
  void operand(const Operand&, const OperandUse&) {}

  element type;
  bool are_indirect;
  bool holds = true;
};

bool factors_fit(const BlasCall& call, element type) {
  FactorsFit fit{type, call.alpha.is_indirect};
  call.visit(fit);
  return fit.holds;
}

// A `cublasComputeType_t`.
int compute_type_of(const BlasCall& call, element sums) {
  enum { half = 64, single = 68, twice = 70, integer = 72, fast_half = 74, fast_bfloat16, fast_tf32 = 77 };
  if (sums == element::f16) return half;
  if (sums == element::i32) return integer;
  if (real_of(sums) == element::f64) return twice;
  if (!is_classic(call.a.type)) return single;
  constexpr int by_precision[] = {single, fast_tf32, fast_half, fast_bfloat16, single};
  return by_precision[static_cast<int>(call.precision)];
}

// What cuBLAS asks of products of bytes.
bool suits_bytes(const BlasCall& call) {
  const auto is_aligned = [](const Operand& operand) {
    return !operand.is_list && (reinterpret_cast<Index>(operand.data) | operand.step | operand.stride) % 4 == 0;
  };
  return call.transa != Transpose::none && call.transb == Transpose::none && (call.m | call.k) % 4 == 0 &&
         is_aligned(call.a) && is_aligned(call.b);
}

bool run_gemm(Destination& destination, const BlasCall& call) {
  static void* const single = cublas().find("cublasGemmEx_64");
  static void* const strided = cublas().find("cublasGemmStridedBatchedEx_64");
  static void* const listed = cublas().find("cublasGemmBatchedEx_64");
  const bool sums_halves = call.precision == Precision::half_sums && call.c.type == element::f16;
  const element sums = sums_halves ? element::f16 : call.arithmetic();
  if (single == nullptr || !factors_fit(call, sums) || (call.a.type == element::i8 && !suits_bytes(call))) return false;

  destination.submit_on_stream("gemm", true, [call, sums](void* stream) {
    constexpr int default_algorithm = -1;
    CublasCall vendor(call, sums, stream);
    vendor.tells_types = true;
    vendor.tells_strides = !call.c.is_list && call.batch > 1;
    void* function = call.c.is_list ? listed : vendor.tells_strides ? strided : single;
    call.visit(vendor);
    if (function != single) vendor.arguments.add(call.batch);
    vendor.arguments.add(compute_type_of(call, sums), default_algorithm);
    check_status(vendor.arguments.call(function), "cuBLAS", "gemm");
  });
  return true;
}

void call_cublas(void* function, const BlasCall& call, void* stream) {
  CublasCall vendor(call, call.arithmetic(), stream);
  call.visit(vendor);
  if (call.routine == Routine::trmm) vendor.arguments.add(call.c.data, call.c.step);
  if (is_reduction(call.routine)) vendor.arguments.add(call.c.data);
  if (call.c.is_list) vendor.arguments.add(call.batch);
  check_status(vendor.arguments.call(function), "cuBLAS", name_of(call.routine));
}

// A `geam` of one matrix. cuBLAS checks the other too.
BlasCall as_geam(BlasCall call) {
  if (call.routine == Routine::omatcopy && call.transa != Transpose::none) std::swap(call.m, call.n);
  call.routine = Routine::geam;
  call.transb = Transpose::none;
  call.b = call.c;
  return call;
}

}  // namespace

bool run_with_cublas(Destination& destination, const BlasCall& call) {
  if (call.routine == Routine::gemm) return run_gemm(destination, call);
  if (call.routine == Routine::omatcopy || (call.routine == Routine::geam && call.b.data == nullptr))
    return run_with_cublas(destination, as_geam(call));
  static const VendorFunctions plain([](const std::string& name) {
    return find_in_cublas(name, name.ends_with("geam") || name.ends_with("dgmm") ? "_64" : "_v2_64");
  });
  static const VendorFunctions listed(
      [](const std::string& name) { return name.ends_with("trsm") ? find_in_cublas(name, "Batched_64") : nullptr; });
  const bool has_lists = call.a.is_list || call.c.is_list;
  void* function = (has_lists ? listed : plain).of(call);
  if (function == nullptr || (!has_lists && call.batch > longest_loop)) return false;
  if (!factors_fit(call, call.arithmetic())) return false;
  if (is_search(call.routine) && (call.first_index != 1 || call.c.type != element::i64)) return false;

  const bool is_one_call = has_lists || call.batch == 1;
  destination.submit_on_stream(name_of(call.routine), is_one_call, [call, function, has_lists](void* stream) {
    if (has_lists) return call_cublas(function, call, stream);
    for (Index item = 0; item < call.batch; ++item) {
      BlasCall one = call;
      one.a = call.a.item(item);
      one.b = call.b.item(item);
      one.c.data = call.c.at(is_reduction(call.routine) ? item : item * call.c.stride);
      call_cublas(function, one, stream);
    }
  });
  return true;
}

}  // namespace sheaf::detail::libraries
