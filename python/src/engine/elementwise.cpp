// Elementwise functions: from the operands' types to a kernel, with casts before and after it where it needs them.
#include <cmath>
#include <cstring>

#include "engine/layout.hpp"
#include "engine/loops.hpp"

namespace sheaf::python {
namespace {

using kernels::Code;
using Family = void (*)(kernels::Target, Code, DType, const kernels::Map&);

// How an operation's type follows from its operands' common one.
enum class Typing : std::uint8_t {
  same,
  numeric,   // bool becomes int8.
  inexact,   // An integer becomes the smallest real that holds it.
  quotient,  // An integer becomes float64.
  logical,   // Everything becomes bool.
};

struct Rule {
  const char* name;
  int operands;
  const char* kinds;
  Typing typing;
  Family family;
  Code code;
};

constexpr Rule rules[] = {
#define SHEAF_ROW(name, operands, kinds, typing, family, code) \
  {#name, operands, kinds, Typing::typing, kernels::family, Code::code},
    SHEAF_OPERATIONS(SHEAF_ROW)
#undef SHEAF_ROW
};

std::optional<DType> type_of(const Input& input) { return input.array ? input.array->dtype : input.scalar.dtype; }

DType common_type(const Input& x, const Input& y) {
  const std::optional<DType> one = type_of(x), other = type_of(y);
  if (one && other) return promote(*one, *other);
  if (one) return promote(*one, y.scalar.kind);
  return promote(other ? *other : promote(DType::bool_, y.scalar.kind), x.scalar.kind);
}

DType operating_type(Typing typing, const Input& x, const Input& y) {
  const DType common = common_type(x, y);
  switch (typing) {
    case Typing::same: return common;
    case Typing::numeric: return promote(common, DType::int8) == DType::int8 ? DType::int8 : common;
    case Typing::quotient: return is_inexact(common) ? common : DType::float64;
    case Typing::logical: return DType::bool_;
    case Typing::inexact: break;
  }
  const auto as_real = [&](const Input& input) { return promote(type_of(input).value_or(common), DType::float16); };
  return promote(as_real(x), as_real(y));
}

Order order_of(const Array& array) {
  return array.shape.size() > 1 && !array.is_contiguous() && array.is_contiguous(Order::fortran) ? Order::fortran
                                                                                                 : Order::c;
}

// Whether it has a stride of 1, which kernels need in a result, and none of 0.
bool has_dense_rows(const Array& array) {
  bool has_one = array.size() <= 1;
  for (int axis = 0; axis < array.shape.size(); ++axis) {
    if (array.shape[axis] > 1 && (array.strides[axis] == 0 || array.strides[axis] == -1)) return false;
    has_one |= array.shape[axis] > 1 && array.strides[axis] == 1;
  }
  return has_one;
}

// The operands of one kernel, which are cast to its type and broadcast.
class Launch {
 public:
  void add(const Input& input, DType operating, DType computing) {
    Term& term = terms_[count_];
    if (input.array == nullptr) {
      term.value = input.scalar.encode(operating);
      if (computing != operating) term.value = Scalar::decode(term.value, operating).encode(computing);
    } else {
      term.array = input.array;
      types_[count_] = computing;
      if (first_ == nullptr) first_ = input.array, shape_ = input.array->shape;
      broadcast(shape_, input.array->shape);
      usm_type_ = std::min(usm_type_, input.array->place().type);
    }
    ++count_;
  }

  const Dims& shape() const { return shape_; }

  // Whether there is a target that the kernel can write its `dtype` to, while it reads the operands.
  bool can_write(const Array* target, DType dtype) const {
    if (target == nullptr || target->dtype != dtype || !target->is_writable) return false;
    return target->shape == shape_ && has_dense_rows(*target) && std::ranges::all_of(terms(), [&](const Term& term) {
             return term.array == nullptr || term.array->is_same_view(*target) || !term.array->overlaps(*target);
           });
  }

  Array allocate(DType dtype) const {
    return Array::allocate(shape_, dtype, {first_->block->queue(), usm_type_}, order_of(*first_));
  }

  template <class Submit>
  void run(const Array& result, std::int64_t cost, const Submit& submit) {
    const Order order = order_of(result);
    std::vector<Array> copies;
    const auto replace = [&](Term& term, Array copy) {
      copies.reserve(2 * std::size(terms_));
      term.array = &copies.emplace_back(std::move(copy));
    };
    for (int index = 0; index < count_; ++index) {
      const Array* array = terms_[index].array;
      if (array && array->dtype != types_[index]) replace(terms_[index], converted_once(*array, types_[index], order));
    }
    Queue& queue = result.queue();
    const auto array_at = [&](int index) -> const Array& {
      return terms_[index].array ? *terms_[index].array : result;
    };
    const Visit first(queue, array_at(0)), second(queue, array_at(1)), third(queue, array_at(2));
    if (result.size() == 0) return;
    const auto submit_all = [&](const Layout& layout) {
      const Queue::Access access = queue.charged(cost * result.size());
      layout.for_each_map([&](const kernels::Map& map) { submit(access, map); });
    };
    if (const Layout layout(result, terms()); layout.is_coarse()) return submit_all(layout);
    for (Term& term : terms_) {
      if (term.array == nullptr || (term.array->shape == shape_ && term.array->is_contiguous(order))) continue;
      Array full = Array::allocate(shape_, term.array->dtype, result.place(), order);
      copy(queue, full, term);
      replace(term, std::move(full));
    }
    submit_all(Layout(result, terms()));
  }

 private:
  std::span<const Term> terms() const { return {terms_, terms_ + count_}; }

  Term terms_[3];
  DType types_[3] = {};
  int count_ = 0;
  const Array* first_ = nullptr;
  Dims shape_;
  UsmType usm_type_ = UsmType::host;
};

void check_target(const char* name, const Array& target, const Dims& shape, DType dtype) {
  const auto rank = [](DType each) { return std::strchr("buifc", facts(each).kind); };
  if (!target.is_writable) throw std::invalid_argument("the array is read-only");
  Dims both = shape;
  broadcast(both, target.shape);
  if (!(both == target.shape)) {
    throw std::invalid_argument("the shape " + shape.spelt() + " of the result is not the array's, " +
                                target.shape.spelt());
  }
  if (rank(dtype) > rank(target.dtype)) {
    throw WrongType(std::string("the ") + facts(dtype).name + " result of " + name + " cannot be stored in " +
                    facts(target.dtype).name);
  }
}

// Runs the rule's kernel. If there is a target, the result goes there.
Array run(Rule rule, const Input& x, const Input& y, const Array* target) {
  const DType operating = operating_type(rule.typing, x, y);
  if (operating == DType::bool_ && rule.code == Code::add) rule.code = Code::bit_or;
  if (is_integer(operating) && rule.code == Code::pow) rule.family = kernels::divide, rule.code = Code::integer_pow;
  if (is_complex(operating) && (rule.code == Code::sqrt || rule.code == Code::sign)) {
    rule.family = kernels::transcend;
    if (rule.code == Code::sign) rule.code = Code::direction;
  }
  if (is_complex(operating) && rule.code == Code::abs) rule.family = kernels::magnitude;
  if (operating == DType::float16 && rule.code == Code::nextafter) throw WrongType("nextafter does not accept float16");

  DType computing = operating == DType::float16 ? DType::float32 : operating;
  if (rule.family == kernels::transcend && is_complex(operating)) computing = DType::complex128;
  if (rule.family == kernels::invert) computing = DType::float64;
  if (rule.family == kernels::divide && facts(computing).size < 4) computing = DType::int32;
  const bool compares = rule.family == kernels::compare;
  DType written = computing, wanted = operating;
  if (compares) written = wanted = DType::bool_;
  if (rule.family == kernels::magnitude) written = wanted = part_type(operating);

  Launch launch;
  launch.add(x, operating, computing);
  if (rule.operands == 2) launch.add(y, operating, computing);
  if (target != nullptr) check_target(rule.name, *target, launch.shape(), wanted);
  const bool is_direct = written == wanted && launch.can_write(target, written);
  Array result = is_direct ? *target : launch.allocate(written);
  const bool is_simple = compares || rule.family == kernels::arithmetic;
  launch.run(result, is_simple ? 1 : 16, [&](kernels::Target on, const kernels::Map& map) {
    if (on.is_caller || !is_simple || !map_in_loops(result.queue(), rule.code, computing, written, map))
      rule.family(on, rule.code, computing, map);
  });
  if (written != wanted) result = converted(result, wanted, order_of(result));
  if (target != nullptr && !is_direct) assign(*target, result);
  return result;
}

// Integers are compared exactly, even where no type holds both operands.
std::optional<Array> compare_integers(Op op, const Input& x, const Input& y) {
  for (const auto& [one, other] : {std::pair(&x, &y), std::pair(&y, &x)}) {
    const auto in_order = [&, is_first = one == &x](const Input& first, const Input& second) {
      return is_first ? apply(op, first, second) : apply(op, second, first);
    };
    const std::optional<DType> type = type_of(*one);
    if (!type || !is_integer(*type)) continue;
    if (!type_of(*other) && other->scalar.kind == 'i' && !other->scalar.fits(*type)) {
      return in_order(*one, Scalar{'f', 0, std::copysign(INFINITY, other->scalar.real), 0, {}});
    }
    if (*type != DType::uint64 || facts(type_of(*other).value_or(*type)).kind != 'i') continue;
    if (other->array == nullptr) {
      Scalar untyped = other->scalar;
      untyped.dtype.reset();
      return in_order(*one, untyped);
    }
    const bool if_negative = op == Op::not_equal || (op != Op::equal && one != &x);
    return where(apply(Op::less, *other, Scalar::of(0)), Scalar{'b', if_negative, if_negative ? 1.0 : 0.0, 0, {}},
                 in_order(*one, converted(*other->array, DType::uint64)));
  }
  return std::nullopt;
}

// The operations that are others in disguise, for this type at least.
std::optional<Array> rewrite(Op op, DType dtype, const Input& x, const Input& y) {
  const bool is_exact = !is_inexact(dtype);
  const Scalar zero{'b', 0, 0, 0, {}};
  switch (op) {
    case Op::greater: return apply(Op::less, y, x);
    case Op::greater_equal: return apply(Op::less_equal, y, x);
    case Op::equal:
    case Op::not_equal:
    case Op::less:
    case Op::less_equal: return compare_integers(op, x, y);
    case Op::logical_not: return apply(Op::equal, x, zero);
    case Op::reciprocal: return apply(Op::divide, Scalar::of(1), x);
    case Op::bitwise_invert:
      if (dtype == DType::bool_) return apply(Op::equal, x, zero);
      return apply(Op::bitwise_xor, x, Scalar::decode(Scalar::of(-1).encode(DType::int64), dtype));
    case Op::positive: return converted(*x.array, dtype);
    case Op::conj: return is_complex(dtype) ? std::optional<Array>() : converted(*x.array, dtype);
    case Op::ceil:
    case Op::floor:
    case Op::round:
    case Op::trunc: return is_exact ? converted(*x.array, dtype) : std::optional<Array>();
    case Op::isnan:
    case Op::isinf: return is_exact ? apply(Op::not_equal, x, x) : std::optional<Array>();
    case Op::isfinite: return is_exact ? apply(Op::equal, x, x) : std::optional<Array>();
    case Op::signbit: return is_exact ? apply(Op::less, x, zero) : std::optional<Array>();
    default: return std::nullopt;
  }
}

// Powers that take a few instructions, and are as exact as they can be.
std::optional<Array> raise(Rule rule, DType dtype, const Input& x, const Scalar& exponent, const Array* target) {
  if (facts(dtype).kind == 'i' && exponent.whole < 0 && exponent.fits(dtype)) {
    throw std::invalid_argument("an integer has no negative powers");
  }
  if (x.array->dtype != dtype || exponent.imag != 0) return std::nullopt;
  rule.family = kernels::arithmetic;
  const auto as = [&](Code code, const Input& first, const Input& second) {
    rule.code = code;
    return run(rule, first, second, target);
  };
  if (exponent.real == 2) return as(Code::multiply, x, x);
  if (facts(dtype).kind != 'f') return std::nullopt;
  if (exponent.real == 1) return as(Code::multiply, x, Scalar::of(1));
  if (exponent.real == -1) return as(Code::divide, Scalar::of(1), x);
  if (exponent.real == 0.5) return as(Code::half_power, x, Scalar::of(0));
  return std::nullopt;
}

}  // namespace

Array apply(Op op, const Input& x, const Input& given, const Array* target) {
  Rule rule = rules[static_cast<int>(op)];
  const Input& y = rule.operands == 2 ? given : x;
  if (x.array == nullptr && y.array == nullptr) throw WrongType(std::string(rule.name) + " needs a usm_ndarray");
  const DType dtype = common_type(x, y);
  if (std::strchr(rule.kinds, facts(dtype).kind) == nullptr) {
    throw WrongType(std::string(rule.name) + " does not accept " + facts(dtype).name);
  }
  if (op == Op::square) rule.operands = 2;
  if (op == Op::pow && y.array == nullptr) {
    if (std::optional<Array> power = raise(rule, dtype, x, y.scalar, target)) return *power;
  }
  const std::optional<Array> result = rewrite(op, dtype, x, y);
  if (!result) return run(rule, x, y, target);
  if (target != nullptr) store_result(rule.name, *target, *result);
  return *result;
}

Array where(const Array& condition, const Input& x, const Input& y, const Array* target) {
  const DType dtype = common_type(x, y);
  Launch launch;
  launch.add(condition, DType::bool_, DType::bool_);
  launch.add(x, dtype, dtype);
  launch.add(y, dtype, dtype);
  const bool is_direct = launch.can_write(target, dtype);
  Array result = is_direct ? *target : launch.allocate(dtype);
  launch.run(result, 1, [&](kernels::Target on, const kernels::Map& map) { kernels::select(on, dtype, map); });
  if (target != nullptr && !is_direct) store_result("where", *target, result);
  return result;
}

void store_result(const char* name, const Array& target, const Array& result) {
  check_target(name, target, result.shape, result.dtype);
  assign(target, result);
}

}  // namespace sheaf::python
