// Kernels that read textures and surfaces.
#include <hip/hip_runtime.h>

#include "api_fixture.hpp"

namespace {

using Floats = std::vector<float>;

template <class Sample>
__global__ void sample_into(float* results, Sample sample) {
  results[threadIdx.x] = sample(static_cast<int>(threadIdx.x));
}

class Textures : public ApiTest {
 protected:
  void TearDown() override {
    for (hipTextureObject_t object : objects_) OK(hipDestroyTextureObject(object));
    for (hipArray_t array : arrays_) OK(hipFreeArray(array));
    ApiTest::TearDown();
  }

  template <class T>
  hipArray_t array_of(const std::vector<T>& texels, hipExtent extent, unsigned flags = 0) {
    const hipChannelFormatDesc format = hipCreateChannelDesc<T>();
    hipArray_t array = arrays_.emplace_back(RESULT(hipArray_t, hipMalloc3DArray(out, &format, extent, flags)));
    EXPECT_EQ(hipMemcpyToArray(array, 0, 0, texels.data(), texels.size() * sizeof(T), hipMemcpyHostToDevice),
              hipSuccess);
    return array;
  }

  static hipResourceDesc resource_of(hipArray_t array) { return {hipResourceTypeArray, {{array}}}; }

  hipTextureObject_t object_of(const hipResourceDesc& resource, const hipResourceViewDesc* view = nullptr) {
    return objects_.emplace_back(RESULT(hipTextureObject_t, hipCreateTextureObject(out, &resource, &settings, view)));
  }

  template <class Sample>
  void start_sampling(unsigned count, Sample sample) {
    sample_into<<<1, count, 0, stream>>>(reinterpret_cast<float*>(cells), sample);
  }

  Floats results(unsigned count) {
    Floats values(count);
    EXPECT_EQ(hipMemcpy(values.data(), cells, count * sizeof(float), hipMemcpyDeviceToHost), hipSuccess);
    return values;
  }

  template <class Sample>
  Floats samples(unsigned count, Sample sample) {
    start_sampling(count, sample);
    return results(count);
  }

  hipTextureDesc settings{};

 private:
  std::vector<hipArray_t> arrays_;
  std::vector<hipTextureObject_t> objects_;
};

TEST_F(Textures, CoordinatesOutsideFollowTheAddressMode) {
  const hipResourceDesc row = resource_of(array_of(Floats{1, 2, 3, 4}, {4, 0, 0}));
  const auto around = [&](hipTextureAddressMode mode) {
    settings.addressMode[0] = mode;
    const float scale = settings.normalizedCoords != 0 ? 0.25F : 1;
    return samples(4, [=, object = object_of(row)](int i) { return tex1D<float>(object, (i * 2 - 1.5F) * scale); });
  };
  settings.borderColor[0] = 9;
  EXPECT_EQ(around(hipAddressModeWrap), (Floats{1, 1, 3, 4}));
  EXPECT_EQ(around(hipAddressModeBorder), (Floats{9, 1, 3, 9}));
  settings.normalizedCoords = 1;
  EXPECT_EQ(around(hipAddressModeWrap), (Floats{3, 1, 3, 1}));
  EXPECT_EQ(around(hipAddressModeMirror), (Floats{2, 1, 3, 4}));
  // On the edge between two texels it takes the one to the right, in a mirror image too.
  const auto on_edges = [object = object_of(row)](int i) { return tex1D<float>(object, (i * 3 - 4) * 0.25F); };
  EXPECT_EQ(samples(4, on_edges), (Floats{4, 1, 3, 3}));
}

TEST_F(Textures, FilterAndGatherNeighbours) {
  settings.filterMode = hipFilterModeLinear;
  hipTextureObject_t square = object_of(resource_of(array_of(Floats{0, 4, 8, 16}, {2, 2, 0})));
  hipTextureObject_t cube = object_of(resource_of(array_of(Floats{0, 0, 0, 0, 0, 0, 0, 16}, {2, 2, 2})));
  const auto sample = [=](int i) {
    const float4 corners = tex2Dgather<float4>(square, 1, 1);
    const float all[] = {tex2D<float>(square, 0.75F, 0.5F),
                         tex2D<float>(square, 1, 1),
                         tex3D<float>(cube, 1, 1, 1),
                         corners.x,
                         corners.y,
                         corners.z};
    return all[i];
  };
  EXPECT_EQ(samples(6, sample), (Floats{1, 7, 2, 8, 16, 4}));

  const hipResourceDesc integers = resource_of(array_of(Ints{1}, {1, 0, 0}));
  FAILS(InvalidValue, hipCreateTextureObject(&square, &integers, &settings, nullptr));
}

TEST_F(Textures, ChannelsAreConverted) {
  const hipResourceDesc bytes = resource_of(array_of(std::vector<uchar4>{{255, 51, 188, 51}}, {1, 0, 0}));
  const hipResourceViewDesc as_halves{hipResViewFormatHalf1, 2, 0, 0, 0, 0, 0, 0};
  hipTextureObject_t halves = object_of(resource_of(array_of(std::vector<ushort>{0xc100, 2}, {2, 0, 0})), &as_halves);
  hipTextureObject_t plain = object_of(bytes);
  settings.readMode = hipReadModeNormalizedFloat;
  hipTextureObject_t normalized = object_of(bytes);
  settings.sRGB = 1;
  hipTextureObject_t encoded = object_of(bytes);
  const Floats found = samples(6, [=](int i) {
    const float4 decoded = tex1D<float4>(encoded, 0);
    const float all[] = {tex1D<float>(halves, 0),
                         tex1D<float>(halves, 1),
                         1.0F * tex1D<uchar4>(plain, 0).z,
                         tex1D<float4>(normalized, 0).y,
                         decoded.w,
                         decoded.z};
    return all[i];
  });
  EXPECT_EQ(Floats(found.begin(), found.end() - 1), (Floats{-2.5F, 0x1p-23F, 188, 0.2F, 0.2F}));
  EXPECT_NEAR(found.back(), 0.5029, 1e-4);
  EXPECT_EQ(RESULT(hipTextureDesc, hipGetTextureObjectTextureDesc(out, encoded)).sRGB, 1);
  EXPECT_EQ(RESULT(hipResourceViewDesc, hipGetTextureObjectResourceViewDesc(out, halves)).format, as_halves.format);
}

TEST_F(Textures, HaveLayersFacesAndLevels) {
  hipTextureObject_t rows = object_of(resource_of(array_of(Floats{1, 2, 3, 4}, {2, 0, 2}, hipArrayLayered)));
  hipTextureObject_t faces =
      object_of(resource_of(array_of(Floats{10, 11, 12, 13, 14, 15}, {1, 1, 6}, hipArrayCubemap)));
  const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  hipResourceDesc levels{hipResourceTypeMipmappedArray, {}};
  OK(hipMallocMipmappedArray(&levels.res.mipmap.mipmap, &format, {4, 0, 0}, 3));
  for (unsigned level = 0; level < 3; ++level) {
    const Floats texels(4 >> level, 100.0F * level);
    hipArray_t array = RESULT(hipArray_t, hipGetMipmappedArrayLevel(out, levels.res.mipmap.mipmap, level));
    OK(hipMemcpyHtoA(array, 0, texels.data(), texels.size() * sizeof(float)));
  }
  settings.normalizedCoords = 1;
  settings.mipmapFilterMode = hipFilterModeLinear;
  settings.maxMipmapLevelClamp = 99;
  hipTextureObject_t mipmap = object_of(levels);
  OK(hipFreeMipmappedArray(levels.res.mipmap.mipmap));
  const auto sample = [=](int i) {
    const float all[] = {tex1DLayered<float>(rows, 0, 1),        tex1DLayered<float>(rows, 1, 7),
                         texCubemap<float>(faces, -2, 1, 1),     texCubemap<float>(faces, 0, 1, 3),
                         tex1DLod<float>(mipmap, 0.5F, 1.25F),   tex1DLod<float>(mipmap, 0.5F, 50),
                         tex1DGrad<float>(mipmap, 0.5F, 0.5F, 0)};
    return all[i];
  };
  EXPECT_EQ(samples(7, sample), (Floats{3, 4, 11, 14, 125, 200, 100}));
}

TEST_F(Textures, QueuedWorkOutlastsItsTextureAndArray) {
  const HIP_ARRAY_DESCRIPTOR shape{1, 0, HIP_AD_FORMAT_UNSIGNED_INT8, 1};
  HIP_RESOURCE_DESC resource{};
  OK(hipArrayCreate(&resource.res.array.hArray, &shape));
  OK(hipMemcpyHtoA(resource.res.array.hArray, 0, "\xff", 1));
  const HIP_TEXTURE_DESC normalizing{};
  hipTextureObject_t object = RESULT(hipTextureObject_t, hipTexObjectCreate(out, &resource, &normalizing, nullptr));
  EXPECT_EQ(RESULT(HIP_RESOURCE_DESC, hipTexObjectGetResourceDesc(out, object)).res.array.hArray,
            resource.res.array.hArray);
  EXPECT_EQ(RESULT(HIP_TEXTURE_DESC, hipTexObjectGetTextureDesc(out, object)).flags, 0U);
  EXPECT_EQ(RESULT(HIP_RESOURCE_VIEW_DESC, hipTexObjectGetResourceViewDesc(out, object)).format,
            HIP_RES_VIEW_FORMAT_NONE);
  OK(hipArrayDestroy(resource.res.array.hArray));
  const hipResourceDesc next = resource_of(array_of(Floats{5}, {1, 0, 0}));

  close_gate(stream);
  start_sampling(1, [=](int) { return tex1D<float>(object, 0); });
  OK(hipTexObjectDestroy(object));
  object_of(next);
  open_gate();
  EXPECT_EQ(results(1), Floats{1});
  OK(hipDeviceSynchronize());
  object_of(next);
  FAILS(InvalidValue, hipDestroyTextureObject(object));
}

TEST_F(Textures, SurfacesCountBytesAndStayInside) {
  const hipResourceDesc resource = resource_of(array_of(Floats{1, 2, 3, 4}, {2, 2, 0}, hipArraySurfaceLoadStore));
  hipSurfaceObject_t surface = RESULT(hipSurfaceObject_t, hipCreateSurfaceObject(out, &resource));
  const auto write_and_read = [=](int i) {
    surf2Dwrite(7.0F + i, surface, 4 * i, 0);
    float value = -1;
    surf2Dread(&value, surface, 4 * i, 1, i == 3 ? hipBoundaryModeClamp : hipBoundaryModeZero);
    return value;
  };
  EXPECT_EQ(samples(4, write_and_read), (Floats{3, 4, 0, 4}));
  OK(hipMemcpyFromArray(cells, resource.res.array.array, 0, 0, 16, hipMemcpyDeviceToDevice));
  EXPECT_EQ(results(4), (Floats{7, 8, 3, 4}));
  FAILS(InvalidValue, hipDestroyTextureObject(reinterpret_cast<hipTextureObject_t>(surface)));
  OK(hipDestroySurfaceObject(surface));
}

texture<float, 2> plane;
texture<float> line;

__device__ float fetch_from(texture<float> copy, int index) { return tex1Dfetch(copy, index); }

struct ReadReferences {
  __device__ float operator()(int i) const { return i == 0 ? tex2D(plane, 1, 1) : fetch_from(line, i); }
};

TEST_F(Textures, ReferencesReadWhatTheyWereLastBoundTo) {
  size_t pitch = 0;
  void* rows = RESULT(void*, hipMemAllocPitch(out, &pitch, 8, 2, 4));
  const Floats texels{1, 2, 3, 4};
  OK(hipMemcpy2D(rows, pitch, texels.data(), 8, 8, 2, hipMemcpyHostToDevice));
  OK(hipBindTexture2D(nullptr, plane, rows, 2, 2, pitch));
  OK(hipBindTexture(nullptr, line, rows, 8));
  EXPECT_EQ(samples(3, ReadReferences{}), (Floats{4, 2, 0}));
  EXPECT_EQ(RESULT(hipResourceDesc, hipGetTextureObjectResourceDesc(out, line.textureObject)).res.linear.devPtr, rows);

  OK(hipBindTextureToArray(plane, array_of(Floats{5, 6, 7, 8}, {2, 2, 0})));
  FAILS(InvalidValue, hipBindTexture(nullptr, line, static_cast<char*>(rows) + 4, 4));
  FAILS(InvalidValue, hipBindTextureToMipmappedArray(plane, nullptr));
  EXPECT_EQ(samples(2, ReadReferences{}), (Floats{8, 2}));
  EXPECT_EQ(RESULT(size_t, hipGetTextureAlignmentOffset(out, &line)), 0U);
  EXPECT_EQ(RESULT(const textureReference*, hipGetTextureReference(out, &line)), &line);
  OK(hipUnbindTexture(plane));
  OK(hipUnbindTexture(line));
  OK(hipFree(rows));
}

}  // namespace
