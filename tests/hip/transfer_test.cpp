// Copies and sets, in each of their spellings.
#include <array>
#include <numeric>
#include <string>

#include "api_fixture.hpp"

namespace {

class Transfers : public ApiTest {
 protected:
  static constexpr std::size_t one = sizeof(int);
  static constexpr std::size_t too_many = (cell_count + 1) * sizeof(int);

  // The first bytes of the cells, with a dot for each zero.
  std::string text(std::size_t bytes) {
    std::string all(reinterpret_cast<const char*>(read(cell_count).data()), bytes);
    for (char& byte : all) byte = byte == 0 ? '.' : byte;
    return all;
  }

  std::array<int, cell_count + 1> host{1, 2, 3};
};

TEST_F(Transfers, AsynchronousCopyTakesOrdinaryMemoryAtOnce) {
  int value = 7;
  close_gate(stream);
  OK(hipMemcpyAsync(cells, &value, sizeof(value), hipMemcpyHostToDevice, stream));
  value = 8;
  open_gate();
  OK(hipMemcpyAsync(&value, cells, sizeof(value), hipMemcpyDeviceToHost, stream));
  EXPECT_EQ(value, 7);
}

TEST_F(Transfers, OutsideAnAllocationAreRefused) {
  FAILS(InvalidValue, hipMemcpy(cells, host.data(), sizeof(host), hipMemcpyHostToDevice));
  FAILS(InvalidValue, hipMemset(cells + 1, 1, cell_count * sizeof(int)));
  FAILS(InvalidValue, hipMemset(host.data(), 1, 4));
  FAILS(InvalidValue, hipMemsetD32(cells, 1, SIZE_MAX / 2));
  FAILS(InvalidPitchValue, hipMemcpy2D(cells, 4, host.data(), 8, 8, 2, hipMemcpyDefault));
  FAILS(InvalidMemcpyDirection, hipMemcpy(cells, host.data(), 4, static_cast<hipMemcpyKind>(9)));
  FAILS(InvalidValue, hipFree(cells + 1));
  FAILS(InvalidValue, hipHostFree(cells));
  void* huge = nullptr;
  FAILS(OutOfMemory, hipMalloc(&huge, SIZE_MAX));
  EXPECT_EQ(read(2), (Ints{0, 0}));
}

TEST_F(Transfers, SynchronousCopiesGoInTheirDirections) {
  OK(hipMemcpyHtoD(cells, host.data(), 2 * one));
  OK(hipMemcpyDtoD(cells + 2, cells + 1, one));
  OK(hipMemcpyPeer(cells + 3, 0, cells, 0, one));
  OK(hipMemcpyDtoH(host.data() + 4, cells, 4 * one));
  EXPECT_EQ(Ints(host.begin() + 3, host.end()), (Ints{0, 1, 2, 2, 1, 0}));

  FAILS(InvalidValue, hipMemcpyHtoD(cells, host.data(), too_many));
  FAILS(InvalidValue, hipMemcpyDtoH(host.data(), cells, too_many));
  FAILS(InvalidValue, hipMemcpyDtoD(cells, nullptr, one));
  FAILS(InvalidDevice, hipMemcpyPeer(cells, 0, cells + 1, no_device, one));
}

TEST_F(Transfers, AsynchronousCopiesKeepTheirPlacesInAStream) {
  int* pinned = RESULT(int*, hipHostMalloc(out, 2 * one));
  pinned[0] = 4;
  pinned[1] = 0;
  close_gate(other);
  OK(hipMemcpyHtoDAsync(cells, pinned, one, other));
  append(other, cells, 2);
  OK(hipMemcpyDtoDAsync(cells + 1, cells, one, other));
  OK(hipMemcpyPeerAsync(cells + 2, 0, cells + 1, 0, one, other));
  OK(hipMemcpyDtoHAsync(pinned + 1, cells + 2, one, other));
  EXPECT_EQ(pinned[1], 0);
  open_gate();
  OK(hipMemcpyWithStream(pinned, cells + 2, one, hipMemcpyDeviceToHost, other));
  EXPECT_EQ(Ints(pinned, pinned + 2), (Ints{42, 42}));
  OK(hipHostFree(pinned));

  FAILS(InvalidValue, hipMemcpyHtoDAsync(cells, host.data(), too_many, other));
  FAILS(InvalidValue, hipMemcpyDtoHAsync(host.data(), cells, too_many, other));
  FAILS(InvalidHandle, hipMemcpyDtoDAsync(cells, cells + 1, one, reinterpret_cast<hipStream_t>(event)));
  FAILS(InvalidDevice, hipMemcpyPeerAsync(cells, no_device, cells + 1, 0, one, other));
  FAILS(InvalidValue, hipMemcpyWithStream(host.data(), cells, too_many, hipMemcpyDefault, other));
}

TEST_F(Transfers, SetsCountTheirOwnElements) {
  char* bytes = reinterpret_cast<char*>(cells);
  OK(hipMemsetD8(bytes + 1, 'a', 2));
  OK(hipMemsetD16(bytes + 4, 0x6262, 2));
  OK(hipMemsetD32(bytes + 12, 0x63636363, 1));
  OK(hipMemsetD8Async(bytes + 17, 'd', 1, stream));
  OK(hipMemsetD16Async(bytes + 20, 0x6565, 1, stream));
  OK(hipMemsetAsync(bytes + 23, 0x100 + 'f', 2, stream));
  EXPECT_EQ(text(26), ".aa.bbbb....cccc.d..ee.ff.");

  FAILS(InvalidValue, hipMemsetD8(bytes, 1, too_many));
  FAILS(InvalidValue, hipMemsetD16(bytes + 1, 1, 1));
  FAILS(InvalidValue, hipMemsetD8Async(nullptr, 1, 1, stream));
  FAILS(InvalidValue, hipMemsetD16Async(bytes, 1, too_many / 2, stream));
  FAILS(InvalidValue, hipMemsetAsync(bytes, 1, too_many, stream));
}

TEST_F(Transfers, SetsOfRowsLeaveTheGaps) {
  char* bytes = reinterpret_cast<char*>(cells);
  OK(hipMemset2D(bytes, 4, 'a', 3, 2));
  OK(hipMemset2DAsync(bytes + 1, 4, 'b', 1, 3, stream));
  OK(hipMemset3DAsync({bytes + 12, 3, 3, 3}, 'c', {2, 2, 2}, stream));
  EXPECT_EQ(text(28), "aba.aba..b..cc.cc....cc.cc..");

  FAILS(InvalidValue, hipMemset2D(bytes, 2, 1, 3, 2));
  FAILS(InvalidValue, hipMemset2DAsync(bytes, 4, 1, 1, cell_count + 1, stream));
  FAILS(InvalidValue, hipMemset3DAsync({bytes, 4, 4, 2}, 1, {1, 3, 2}, stream));
}

TEST_F(Transfers, AsynchronousCopiesOfRowsLeaveTheGaps) {
  char* bytes = reinterpret_cast<char*>(cells);
  OK(hipMemcpy2DAsync(bytes, 3, "abcdefgh", 2, 2, 4, hipMemcpyHostToDevice, other));
  hipMemcpy3DParms copy{};
  copy.srcPtr = {bytes, 3, 3, 2};
  copy.srcPos = {1, 0, 0};
  copy.dstPtr = {bytes + 12, 2, 2, 3};
  copy.dstPos = {0, 1, 0};
  copy.extent = {1, 2, 2};
  copy.kind = hipMemcpyDeviceToDevice;
  OK(hipMemcpy3DAsync(&copy, other));
  EXPECT_EQ(text(24), "ab.cd.ef.gh...b.d...f.h.");

  copy.srcPos.x = 3;
  FAILS(InvalidValue, hipMemcpy3DAsync(&copy, other));
  FAILS(InvalidPitchValue, hipMemcpy2DAsync(bytes, 1, host.data(), 2, 2, 2, hipMemcpyDefault, other));
}

TEST_F(Transfers, PitchedCopiesAndSetsTouchOnlyTheirBox) {
  hipPitchedPtr volume{};
  std::array<char, 24> letters{};
  std::iota(letters.begin(), letters.end(), 'a');
  OK(hipMalloc3D(&volume, {4, 3, 2}));
  hipMemcpy3DParms copy{nullptr, {}, {letters.data(), 4, 4, 3}, nullptr, {}, volume, {4, 3, 2}, hipMemcpyDefault};
  OK(hipMemcpy3D(&copy));
  OK(hipMemset3D(volume, '-', {2, 2, 2}));
  std::swap(copy.srcPtr, copy.dstPtr);
  copy.srcPos = copy.dstPos = {1, 1, 0};
  copy.extent = {3, 2, 2};
  OK(hipMemcpy3D(&copy));
  EXPECT_EQ(std::string(letters.data(), letters.size()), "abcde-ghijklmnopq-stuvwx");
  OK(hipFree(volume.ptr));
}

TEST_F(Transfers, ASymbolHasAnAddressAndASize) {
  const void* symbol = four_ints();
  auto* address = static_cast<int*>(RESULT(void*, hipGetSymbolAddress(out, symbol)));
  EXPECT_EQ(RESULT(std::size_t, hipGetSymbolSize(out, symbol)), 4 * one);
  OK(hipMemcpyToSymbolAsync(symbol, host.data(), 3 * one, one, hipMemcpyHostToDevice, other));
  append(other, address + 2, 5);
  OK(hipMemcpyFromSymbolAsync(cells, symbol, 2 * one, 2 * one, hipMemcpyDeviceToDevice, other));
  EXPECT_EQ(read(3), (Ints{25, 3, 0}));
  EXPECT_EQ(RESULT(int, hipMemcpyFromSymbol(out, symbol, one, one)), 1);

  void* found = nullptr;
  std::size_t bytes = 0;
  FAILS(InvalidSymbol, hipGetSymbolAddress(&found, host));
  FAILS(InvalidSymbol, hipGetSymbolSize(&bytes, host));
  FAILS(InvalidValue, hipMemcpyFromSymbol(host.data(), symbol, 5 * one));
  FAILS(InvalidValue, hipMemcpyFromSymbolAsync(cells, symbol, one, 4 * one, hipMemcpyDefault, other));
  FAILS(InvalidMemcpyDirection, hipMemcpyToSymbolAsync(symbol, cells, one, 0, hipMemcpyDeviceToHost, other));
}

}  // namespace
