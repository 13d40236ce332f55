// Checks a call, and picks who runs it.
#include <climits>

#include "libraries/lapack/providers.hpp"

namespace sheaf::detail::libraries {
namespace {

void check_solver(const LapackCall& call) {
  using enum Solver;
  const Solver solver = call.solver;
  if (!is_classic(call.a.type))
    throw Error(Error::Kind::unsupported, std::string("LAPACK has no ") + name_of(call.a.type));
  require_at_least("n", call.n, 0);
  require_at_least("m", call.m, solver == orgqr || solver >= gesvd ? call.n : 0);
  require_at_least(solver == orgqr ? "k" : "nrhs", call.k, 0);
  if (solver == orgqr) require_at_least("n", call.n, call.k);
  require_at_least("the size of the batch", call.batch, 0);
  if (std::max({call.m, call.n, call.k, call.batch, call.a.step, call.b.step, call.vt.step}) > INT_MAX) {
    throw Error(Error::Kind::unsupported, "LAPACK's sizes must be less than 2^31");
  }

  const auto check_matrix = [&](const Operand& matrix, const char* name, Index rows, Index columns, bool is_written) {
    if (matrix.type != call.a.type || matrix.is_list != call.a.is_list) {
      throw Error(Error::Kind::invalid_value, std::string(name) + " must be of the same kind as a");
    }
    check_operand(matrix, {name, rows, columns, false, is_written}, call.batch);
  };
  check_matrix(call.a, "a", call.rows(), call.n, solver != getrs);
  if (solver == getrs || solver == gels) check_matrix(call.b, "b", call.rows(), call.k, true);
  if (solver == gesvd && call.vectors != Vectors::none) {
    check_matrix(call.b, "u", call.m, call.vectors == Vectors::all ? call.m : call.n, true);
    check_matrix(call.vt, "vt", call.n, call.n, true);
  }
  const bool takes_lists = solver == getrs || solver == gels || (solver == getrf && call.m == call.n);
  if (call.a.is_list && !takes_lists) throw Error(Error::Kind::unsupported, "the routine takes no lists of matrices");
  if (call.batch == 0) return;
  if (solver != getrs) require_pointer("info", call.info);
  if (call.count() == 0) return;
  if (solver <= getrs) require_pointer("ipiv", call.pivots);
  if (solver >= geqrf && solver != gels) require_pointer("values", call.values);
}

}  // namespace

const char* name_of(Solver solver, element type) {
  if (is_complex(type) && solver == Solver::orgqr) return "ungqr";
  if (is_complex(type) && solver == Solver::syevd) return "heevd";
  constexpr const char* names[] = {"getrf", "getrs", "potrf", "geqrf", "orgqr", "syevd", "gesvd", "gels"};
  return names[static_cast<int>(solver)];
}

LapackCall item_of(const LapackCall& call, Index index) {
  LapackCall one = call;
  one.a = call.a.item(index);
  one.b = call.b.item(index);
  one.vt = call.vt.item(index);
  // The libraries check the leading dimensions of matrices that they do not use.
  one.b.step = std::max<Index>(one.b.step, call.solver == Solver::gesvd ? call.m : 1);
  one.vt.step = std::max(one.vt.step, call.n);
  const element type = call.solver >= Solver::syevd ? real_of(call.a.type) : call.a.type;
  one.values = Operand{.data = call.values, .type = type}.at(index * call.count());
  if (call.pivots != nullptr) one.pivots += index * call.count();
  if (call.info != nullptr) one.info += index;
  return one;
}

// cuSOLVER takes the matrices of a batch one at a time.
bool prefers_lists(const Destination& destination, const LapackCall& call) {
  constexpr Index largest_for_lists = 256;
  return destination.is_nvidia() && call.solver <= Solver::getrs && call.rows() == call.n && call.batch > 1 &&
         !is_small_lu(call) && call.n <= largest_for_lists;
}

void check(const Destination& destination, const LapackCall& call) {
  check_solver(call);
  if (!destination.is_cpu() && !destination.is_nvidia() && !is_small_lu(call)) {
    throw Error(Error::Kind::unsupported, "there is LAPACK only on the CPU device and on NVIDIA's GPUs");
  }
}

void run(Destination& destination, const LapackCall& call) {
  check(destination, call);
  if (call.batch == 0 || (call.solver == Solver::getrs && (call.n == 0 || call.k == 0))) return;
  if (call.rows() == 0 || call.n == 0) {
    return destination.submit([&](sycl::handler& group) { group.fill(call.info, 0, call.batch); });
  }
  if (is_small_lu(call)) return run_small_lu(destination, call);
  if (destination.is_cpu()) return run_with_openblas(destination, call);
  run_with_cusolver(destination, call);
}

}  // namespace sheaf::detail::libraries
