// What a test can ask of the test driver, once the loader has opened it. Tests look these up with `dlsym`.
#pragma once

extern "C" {

// From now on each call that needs a device says that it is lost.
__attribute__((visibility("default"))) void test_driver_lose_devices();
// The modules that it has been asked to build from SPIR-V.
__attribute__((visibility("default"))) int test_driver_count_builds();

}  // extern "C"
