// oneAPI's names for the architectures of devices. The host can ask; kernels cannot, as one image serves many.
#pragma once

#include <cstdint>

#define SYCL_EXT_ONEAPI_DEVICE_ARCHITECTURE 1

namespace sycl::ext::oneapi::experimental {

// clang-format off
// Each with the major and minor parts of its hardware's version.
#define SHEAF_INTEL_ARCHITECTURES(X) \
  X(bdw, 8, 0) X(skl, 9, 0) X(kbl, 9, 1) X(cfl, 9, 2) X(apl, 9, 3) X(glk, 9, 4) X(whl, 9, 5) X(aml, 9, 6) \
  X(cml, 9, 7) X(icllp, 11, 0) X(ehl, 11, 2) X(tgllp, 12, 0) X(rkl, 12, 1) X(adl_s, 12, 2) X(adl_p, 12, 3) \
  X(adl_n, 12, 4) X(dg1, 12, 10) X(acm_g10, 12, 55) X(acm_g11, 12, 56) X(acm_g12, 12, 57) X(pvc, 12, 60) \
  X(pvc_vg, 12, 61) X(mtl_u, 12, 70) X(mtl_h, 12, 71) X(arl_h, 12, 74) X(bmg_g21, 20, 1) X(bmg_g31, 20, 2) \
  X(lnl_m, 20, 4) X(ptl_h, 30, 0) X(ptl_u, 30, 1) X(wcl, 30, 3)
// Each with its number, in hexadecimal digits.
#define SHEAF_NVIDIA_ARCHITECTURES(X) \
  X(sm_50, 0x500) X(sm_52, 0x520) X(sm_53, 0x530) X(sm_60, 0x600) X(sm_61, 0x610) X(sm_62, 0x620) X(sm_70, 0x700) \
  X(sm_72, 0x720) X(sm_75, 0x750) X(sm_80, 0x800) X(sm_86, 0x860) X(sm_87, 0x870) X(sm_89, 0x890) X(sm_90, 0x900) \
  X(sm_90a, 0x90a) X(sm_100, 0x1000) X(sm_103, 0x1030) X(sm_110, 0x1100) X(sm_120, 0x1200) X(sm_121, 0x1210)
#define SHEAF_AMD_ARCHITECTURES(X) \
  X(700) X(701) X(702) X(703) X(704) X(705) X(801) X(802) X(803) X(805) X(810) X(900) X(902) X(904) X(906) X(908) \
  X(909) X(90a) X(90c) X(940) X(941) X(942) X(950) X(1010) X(1011) X(1012) X(1013) X(1030) X(1031) X(1032) X(1033) \
  X(1034) X(1035) X(1036) X(1100) X(1101) X(1102) X(1103) X(1150) X(1151) X(1200) X(1201)

enum class arch_category { intel_gpu, nvidia_gpu, amd_gpu };

// The bits from 32 up are the category's number and 1, or else 0. Within a category, later ones are greater.
enum class architecture : std::uint64_t {
  unknown,
  x86_64,
#define SHEAF_INTEL(name, major, minor) intel_gpu_##name = 1ULL << 32 | major << 8 | minor,
#define SHEAF_NVIDIA(name, number) nvidia_gpu_##name = 2ULL << 32 | number,
#define SHEAF_AMD(digits) amd_gpu_gfx##digits = 3ULL << 32 | 0x##digits,
  SHEAF_INTEL_ARCHITECTURES(SHEAF_INTEL) SHEAF_NVIDIA_ARCHITECTURES(SHEAF_NVIDIA) SHEAF_AMD_ARCHITECTURES(SHEAF_AMD)
#undef SHEAF_INTEL
#undef SHEAF_NVIDIA
#undef SHEAF_AMD
  intel_gpu_bxt = intel_gpu_apl, intel_gpu_icl = intel_gpu_icllp, intel_gpu_jsl = intel_gpu_ehl,
  intel_gpu_tgl = intel_gpu_tgllp, intel_gpu_rpl_s = intel_gpu_adl_s, intel_gpu_dg2_g10 = intel_gpu_acm_g10,
  intel_gpu_dg2_g11 = intel_gpu_acm_g11, intel_gpu_dg2_g12 = intel_gpu_acm_g12, intel_gpu_mtl_s = intel_gpu_mtl_u,
  intel_gpu_arl_u = intel_gpu_mtl_u, intel_gpu_arl_s = intel_gpu_mtl_u,
};
// clang-format on

#define SHEAF_NOT_IN_KERNELS(Selector)                                                                  \
  template <Selector... Wanted, class Function>                                                         \
  void if_architecture_is(Function /*function*/) {                                                      \
    static_assert(sizeof(Function) == 0,                                                                \
                  "Sheaf has no if_architecture_is, as a kernel's code serves many architectures: ask " \
                  "device::ext_oneapi_architecture_is on the host, and give the kernel the answer");    \
  }
SHEAF_NOT_IN_KERNELS(architecture)
SHEAF_NOT_IN_KERNELS(arch_category)
#undef SHEAF_NOT_IN_KERNELS

namespace info::device {
struct architecture {
  using return_type = experimental::architecture;
};
}  // namespace info::device

}  // namespace sycl::ext::oneapi::experimental
