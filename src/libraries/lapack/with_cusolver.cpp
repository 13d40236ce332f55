// LAPACK on NVIDIA's GPUs: cuSOLVER for each of a strided batch, and cuBLAS's batched routines for a list.
#include <cctype>

#include "libraries/common/nvidia.hpp"
#include "libraries/lapack/providers.hpp"

namespace sheaf::detail::libraries {
namespace {

std::string nvidia_name(const LapackCall& call) {
  return static_cast<char>(std::toupper(letter_of(call.a.type))) + std::string(name_of(call.solver, call.a.type));
}

void solve_list(void* function, const LapackCall& call, void* stream) {
  const NvidiaHandle handle(NvidiaHandle::Library::blas, stream);
  const auto batched = [&](auto... arguments) {
    check_status(call_vendor(function, handle.get(), arguments..., call.batch), "cuBLAS",
                 name_of(call.solver, call.a.type));
  };
  int bad_argument = 0;
  const Operand &a = call.a, &b = call.b;
  if (call.solver == Solver::getrf) return batched(call.n, a.data, a.step, call.pivots, call.info);
  if (call.solver == Solver::getrs) {
    return batched(call.trans, call.n, call.k, a.data, a.step, call.pivots, b.data, b.step, &bad_argument);
  }
  batched(Transpose::none, call.m, call.n, call.k, a.data, a.step, b.data, b.step, &bad_argument, call.info);
}

struct CusolverCall {
  // The elements of workspace that each item needs.
  int workspace_size() const {
    int size = 0;
    const auto ask = [&](auto... arguments) { invoke(measure, arguments..., &size); };
    const Operand& a = call.a;
    switch (call.solver) {
      case Solver::getrf:
      case Solver::geqrf: ask(call.m, call.n, a.data, a.step); break;
      case Solver::potrf: ask(call.uplo, call.n, a.data, a.step); break;
      case Solver::orgqr: ask(call.m, call.n, call.k, a.data, a.step, call.values); break;
      case Solver::syevd: ask(call.vectors != Vectors::none, call.uplo, call.n, a.data, a.step, call.values); break;
      case Solver::gesvd: ask(call.m, call.n); break;
      default: break;
    }
    return size;
  }

  void solve(const LapackCall& one, void* work, int size) const {
    const auto run = [&](auto... arguments) { invoke(function, arguments..., one.info != nullptr ? one.info : work); };
    const Index m = one.m, n = one.n, lda = one.a.step;
    void* a = one.a.data;
    const char job = "NSA"[static_cast<int>(one.vectors)];
    switch (one.solver) {
      case Solver::getrf: return run(m, n, a, lda, work, one.pivots);
      case Solver::getrs: return run(one.trans, n, one.k, a, lda, one.pivots, one.b.data, one.b.step);
      case Solver::potrf: return run(one.uplo, n, a, lda, work, size);
      case Solver::geqrf: return run(m, n, a, lda, one.values, work, size);
      case Solver::orgqr: return run(m, n, one.k, a, lda, one.values, work, size);
      case Solver::syevd: return run(one.vectors != Vectors::none, one.uplo, n, a, lda, one.values, work, size);
      default:
        return run(job, job, m, n, a, lda, one.values, one.b.data, one.b.step, one.vt.data, one.vt.step, work, size,
                   nullptr);
    }
  }

  void invoke(void* which, auto... arguments) const {
    check_status(call_vendor(which, handle, arguments...), "cuSOLVER", name_of(call.solver, call.a.type));
  }

  const LapackCall& call;
  void* function;
  void* measure;
  void* handle;
};

}  // namespace

void run_with_cusolver(Destination& destination, const LapackCall& given) {
  LapackCall call = given;
  if (!is_complex(call.a.type)) call.trans = std::min(call.trans, Transpose::plain);
  const bool is_list = call.a.is_list;
  if (call.solver == Solver::gels && !is_list) throw Error(Error::Kind::unsupported, "on this GPU gels needs lists");
  const std::string name = nvidia_name(call);
  void* function = is_list ? cublas().find("cublas" + name + "Batched") : cusolver().find("cusolverDn" + name);
  if (function == nullptr) {
    const std::string library = is_list ? "cublas" : "cusolver";
    throw Error(Error::Kind::unsupported, "LAPACK on this GPU needs NVIDIA's package lib" + library + ", or nvidia-" +
                                              library + " from PyPI with its folder in LD_LIBRARY_PATH");
  }
  void* measure =
      is_list || call.solver == Solver::getrs ? nullptr : cusolver().find("cusolverDn" + name + "_bufferSize");
  destination.submit_on_stream(name_of(call.solver, call.a.type), is_list, [call, function, measure](void* stream) {
    if (call.a.is_list) return solve_list(function, call, stream);
    const NvidiaHandle handle(NvidiaHandle::Library::solver, stream);
    const CusolverCall vendor{call, function, measure, handle.get()};
    const int size = vendor.workspace_size();
    const StreamMemory work((size + Index{1}) * size_of(call.a.type), stream);
    for (Index item = 0; item < call.batch; ++item) vendor.solve(item_of(call, item), work.get(), size);
  });
}

}  // namespace sheaf::detail::libraries
