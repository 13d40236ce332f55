// sheaf++ as a build tool meets it.
#include "compiler_gpu/workshop.hpp"

namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Driver : public Workshop {
 protected:
  Driver() {
    write("one.cpp", R"(#include "bare_kernels.hpp"
int main(int count, char**) { show([p = &count] { p[__sheaf_local_id(0)] = 1; }); })");
  }
};

TEST_F(Driver, CompilesForTheTargetsThatAreAskedFor) {
  EXPECT_EQ(succeed("sheaf++ one.cpp && ./a.out"), "formats=3 asserts=0\n");
  EXPECT_EQ(succeed("sheaf++ '--sheaf-targets=CPU, cuda' one.cpp && ./a.out"), "formats=1 asserts=0\n");
  EXPECT_EQ(succeed("sheaf++ --sheaf-targets=cpu one.cpp && ./a.out"), "formats=0 asserts=0\n");
}

TEST_F(Driver, NamesTheChoicesForABadOption) {
  EXPECT_THAT(fail("sheaf++ --sheaf-targets=cpu,rocm one.cpp"),
              AllOf(HasSubstr("'rocm'"), HasSubstr("cpu cuda opencl")));
  EXPECT_THAT(fail("sheaf++ --sheaf-targets= one.cpp"), HasSubstr("cpu cuda opencl"));
  EXPECT_THAT(fail("sheaf++ --sheaf-target=cpu one.cpp"), HasSubstr("unknown option '--sheaf-target=cpu'"));
  EXPECT_THAT(fail("sheaf++ one.cpp -o"), HasSubstr("'-o' needs a value"));
  EXPECT_THAT(fail("sheaf++"), HasSubstr("no input files"));
}

TEST_F(Driver, NamesThePackageWhenClangIsMissingOrWrong) {
  EXPECT_THAT(fail("PATH=$PWD \"$BUILD/bin/sheaf++\" one.cpp"), HasSubstr("install the package clang-22"));
  write("old", "#!/bin/sh\necho clang version 14.0.6\n");
  EXPECT_THAT(fail("chmod +x old; SHEAF_CLANG=./old sheaf++ one.cpp"),
              AllOf(HasSubstr("14.0.6"), HasSubstr("install the package clang-22")));
}

TEST_F(Driver, TakesTheFlagsOfOtherCompilersInSilence) {
  EXPECT_EQ(succeed("flags='-fsycl -std=c++17 -Wall -Werror --gcc-toolchain= -ffast-math -fsycl-unnamed-lambda "
                    "-fsycl-targets=nvptx64-nvidia-cuda -Xsycl-target-backend --cuda-gpu-arch=sm_90 "
                    "-fno-sycl-id-queries-fit-in-int -fsycl-device-code-split=per_kernel'\n"
                    "sheaf++ $flags -c one.cpp && sheaf++ $flags one.o && ./a.out"),
            "formats=3 asserts=0\n");
}

TEST_F(Driver, ReadsResponseFilesAndWritesDepfiles) {
  write("outer", "-fsycl @inner -MD -MF 'one file.d'");
  write("inner", "--sheaf-targets=cpu -c \"one.cpp\" -o one\\ file.o");
  EXPECT_EQ(succeed("sheaf++ @outer && test -f 'one file.o'"), "");
  EXPECT_THAT(read("one file.d"), HasSubstr("sheaf/detail/builtins.hpp"));
  write("loop", "@loop");
  EXPECT_THAT(fail("sheaf++ @loop"), HasSubstr("includes itself"));
}

TEST_F(Driver, AddsNoLibraryWhereNothingIsLinked) {
  EXPECT_THAT(succeed("echo __SHEAF_PLUGIN__ __OPTIMIZE__ | sheaf++ -Werror -x c++ -E -P -"), HasSubstr("1 1"));
  EXPECT_THAT(succeed("echo __OPTIMIZE__ | sheaf++ -g -x c++ -E -P -"), HasSubstr("__OPTIMIZE__"));
  EXPECT_EQ(succeed("echo 'int f();' >f.hpp && sheaf++ -Werror f.hpp -o f.pch"), "");
  EXPECT_THAT(succeed("sheaf++ --version"), AllOf(HasSubstr("sheaf++ "), HasSubstr("clang version 22")));
}

TEST_F(Driver, KeepsKernelsThroughArchivesAndLinkTimeOptimisation) {
  EXPECT_EQ(succeed("sheaf++ -flto=thin -c one.cpp && ar rcs libone.a one.o && sheaf++ -flto=thin libone.a && ./a.out"),
            "formats=3 asserts=0\n");
}

TEST_F(Driver, LeavesNoDebugInformationUnlessAsked) {
  EXPECT_THAT(succeed("sheaf++ --sheaf-targets=cpu -S one.cpp -o -"), Not(HasSubstr(".debug_")));
}

TEST_F(Driver, WorksFromATreeThatHasMoved) {
  EXPECT_THAT(
      succeed(R"(mkdir -p moved/bin && cp "$BUILD/bin/sheaf++" moved/bin && ln -s "$BUILD/lib" "$BUILD/include" moved
                         moved/bin/sheaf++ -### one.cpp)"),
      AllOf(HasSubstr("moved/include"), HasSubstr("moved/lib/sheaf/sheaf-plugin.so"), Not(HasSubstr(SHEAF_BUILD))));
  EXPECT_THAT(fail("rm moved/lib && moved/bin/sheaf++ one.cpp"), HasSubstr("sheaf-plugin.so' is missing"));
}

}  // namespace
