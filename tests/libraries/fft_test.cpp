// Fourier transforms against the sum that defines them, through oneMKL's descriptors.
#include <numbers>

#include "libraries/arrays.hpp"

namespace sheaf::testing {
namespace {

namespace dft = mkl::dft;
using dft::config_param;
using Sizes = std::vector<Index>;

bool has_ffts() {
  const sycl::backend backend = test_queue().get_backend();
  return backend == sycl::backend::ext_sheaf_cpu || (backend == sycl::backend::ext_oneapi_cuda && uses_vendors());
}

// Of each item of a dense, row-major batch.
Numbers spectrum_of(Numbers values, const Sizes& lengths) {
  Index stride = 1;
  for (auto length = lengths.rbegin(); length != lengths.rend(); stride *= *length++) {
    Numbers roots(*length), sums(values.size());
    for (Index i = 0; i < *length; ++i) roots[i] = std::polar(1., -2 * std::numbers::pi * i / *length);
    for (Index i = 0; i < std::ssize(values); ++i) {
      const Index own = i / stride % *length;
      for (Index j = 0; j < *length; ++j) sums[i] += values[i + (j - own) * stride] * roots[own * j % *length];
    }
    values = sums;
  }
  return values;
}

// One domain's place in memory.
struct Placement {
  Placement(const Sizes& all, Index kept_of_last, Index stride, Index padding) : lengths(all), kept(kept_of_last) {
    strides.assign(all.size() + 1, 0);
    distance = stride;
    for (Index axis = std::ssize(all) - 1; axis >= 0; --axis) {
      strides[axis + 1] = distance;
      distance *= (axis + 1 == std::ssize(all) ? kept : all[axis]) + padding;
    }
  }

  // Puts the elements of a dense batch that the domain keeps into their places.
  Numbers spread(const Numbers& dense, Numbers memory, double scale) const {
    for (Index i = 0; i < std::ssize(dense); ++i) {
      Index rest = i, offset = strides[0];
      for (Index axis = std::ssize(lengths) - 1; axis >= 0; rest /= lengths[axis--])
        offset += rest % lengths[axis] * strides[axis + 1];
      if (i % lengths.back() < kept) memory[offset + rest * distance] = scale * dense[i];
    }
    return memory;
  }

  Sizes lengths, strides;
  Index kept, distance;
};

template <dft::precision Precision, dft::domain Domain>
void test_transforms(element complex_type) {
  if (!has_ffts()) GTEST_SKIP() << "the device has no transforms";
  constexpr bool is_real = Domain == dft::domain::REAL;
  const element signal_type = is_real ? lib::real_of(complex_type) : complex_type;
  Draw draw;
  for (int round = 0; round < 24; ++round) {
    SCOPED_TRACE(round);
    Sizes lengths(1 + round % 3);
    for (Index& length : lengths)
      length = lengths.size() == 1 ? draw.one_of({1, 2, 49, 60, 97, 256}) : draw.between(1, 11);
    if (round == 3) lengths = {12};
    const Index batch = round == 3 ? 1500 : draw.between(1, 3),
                kept = is_real ? lengths.back() / 2 + 1 : lengths.back();
    const bool is_in_place = draw.one_in(3);
    const Index padding = draw.between(0, 1), stride = is_real && is_in_place ? 1 : draw.between(1, 2);
    Placement back(lengths, kept, stride, padding);
    Placement front = is_in_place ? back : Placement(lengths, lengths.back(), draw.between(1, 2), draw.between(0, 1));
    if (is_in_place && is_real) {
      for (Index axis = 1; axis < std::ssize(lengths); ++axis) front.strides[axis] *= 2;
      front.distance *= 2;
      front.kept = lengths.back();
    }
    if (!is_in_place) front.strides[0] = 2, back.strides[0] = 1;

    const Index count = std::accumulate(lengths.begin(), lengths.end(), Index{1}, std::multiplies());
    Numbers signal(count * batch);
    for (Number& value : signal) value = draw.number(signal_type);
    const Array input(signal_type, 2 + front.distance * batch), output(complex_type, 1 + back.distance * batch);
    const Numbers given = front.spread(signal, input.all(), 1);
    for (Index i = 0; i < input.size; ++i) input.set(i, given[i]);

    dft::descriptor<Precision, Domain> transform(lengths);
    transform.set_value(config_param::PLACEMENT, is_in_place ? DFTI_INPLACE : DFTI_NOT_INPLACE);
    transform.set_value(config_param::NUMBER_OF_TRANSFORMS, batch);
    transform.set_value(config_param::FWD_STRIDES, front.strides);
    transform.set_value(config_param::BWD_STRIDES, back.strides.data());
    transform.set_value(config_param::FWD_DISTANCE, front.distance);
    transform.set_value(config_param::BWD_DISTANCE, back.distance);
    transform.set_value(config_param::BACKWARD_SCALE, 2. / count);
    transform.commit(test_queue());

    const auto as_found = [&](const Array& result, const Placement& place, const Numbers& dense, double scale) {
      // In place, a real transform leaves anything in the padding.
      const Numbers before = &place == &front && !is_in_place ? given : Numbers(result.size);
      return result.has(place.spread(dense, is_in_place && is_real ? result.all() : before, scale));
    };
    Array spectrum = is_in_place ? input : output;
    spectrum.type = complex_type;
    spectrum.size = output.size;
    (is_in_place ? dft::compute_forward(transform, input) : dft::compute_forward(transform, input, output))
        .wait_and_throw();
    ASSERT_TRUE(as_found(spectrum, back, spectrum_of(signal, lengths), 1));
    const Numbers found = spectrum.all();
    (is_in_place ? dft::compute_backward(transform, input) : dft::compute_backward(transform, output, input))
        .wait_and_throw();
    ASSERT_TRUE(as_found(input, front, signal, 2));
    if (!is_in_place) ASSERT_TRUE(output.has(found)) << "the input of the backward transform has changed";
  }
}

TEST(Fft, ComplexFloat) { test_transforms<dft::precision::SINGLE, dft::domain::COMPLEX>(element::c32); }
TEST(Fft, ComplexDouble) { test_transforms<dft::precision::DOUBLE, dft::domain::COMPLEX>(element::c64); }
TEST(Fft, RealFloat) { test_transforms<dft::precision::SINGLE, dft::domain::REAL>(element::c32); }
TEST(Fft, RealDouble) { test_transforms<dft::precision::DOUBLE, dft::domain::REAL>(element::c64); }

TEST(Fft, ADescriptorMayGoBeforeItsWorkOnBuffers) {
  if (!has_ffts()) GTEST_SKIP() << "the device has no transforms";
  Numbers values{1, 2, 3, 4};
  {
    sycl::buffer<Number> buffer(values);
    dft::descriptor<dft::precision::DOUBLE, dft::domain::COMPLEX> transform({2, 2});
    transform.commit(test_queue());
    dft::compute_forward(transform, buffer);
  }
  EXPECT_EQ(values, Numbers({10, -2, -4, 0}));
}

TEST(Fft, MisuseIsRefused) {
  using Descriptor = dft::descriptor<dft::precision::SINGLE, dft::domain::COMPLEX>;
  const Array data(element::c32, 16), wide(element::c64, 16);
  EXPECT_THAT([] { Descriptor(0); }, ThrowsMessage<mkl::invalid_argument>(HasSubstr("a length is 0")));
  Descriptor transform(8);
  EXPECT_THROW(dft::compute_forward(transform, data), mkl::uninitialized);
  if (!has_ffts()) {
    EXPECT_THROW(transform.commit(test_queue()), mkl::unimplemented);
    return;
  }
  transform.set_value(config_param::NUMBER_OF_TRANSFORMS, 2);
  EXPECT_THAT([&] { transform.commit(test_queue()); }, ThrowsMessage<mkl::invalid_argument>(HasSubstr("distance")));
  transform.set_value(config_param::NUMBER_OF_TRANSFORMS, 1);
  transform.commit(test_queue());
  dft::config_value status{};
  transform.get_value(config_param::COMMIT_STATUS, &status);
  EXPECT_EQ(status, dft::config_value::COMMITTED);
  EXPECT_THAT([&] { dft::compute_forward(transform, wide); },
              ThrowsMessage<mkl::invalid_argument>(HasSubstr("precision")));
  EXPECT_THAT([&] { dft::compute_forward(transform, data, data); },
              ThrowsMessage<mkl::invalid_argument>(HasSubstr("PLACEMENT")));
}

TEST(Fft, AsksTheProgramForNoWorkspace) {
  if (!has_ffts()) GTEST_SKIP() << "the device has no transforms";
  using namespace mkl::dft;
  descriptor<precision::SINGLE, domain::COMPLEX> transform(2);
  transform.set_value(config_param::WORKSPACE, config_value::WORKSPACE_EXTERNAL);
  EXPECT_THROW(transform.set_value(config_param::WORKSPACE, config_value::INPLACE), mkl::invalid_argument);
  transform.commit(test_queue());
  std::size_t bytes = 1;
  transform.get_value(config_param::WORKSPACE_BYTES, &bytes);
  EXPECT_EQ(bytes, 0U);
  transform.set_workspace(static_cast<float*>(nullptr));
  const Array data(element::c32, 2);
  data.set(1, 1);
  compute_forward(transform, data).wait_and_throw();
  EXPECT_TRUE(data.has({1, -1}));
}

}  // namespace
}  // namespace sheaf::testing
