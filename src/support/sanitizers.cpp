#include "support/sanitizers.hpp"

#include <utility>

#define SHEAF_ANNOTATION(name) extern "C" __attribute__((weak, visibility("default"))) void name(const char*, int)
SHEAF_ANNOTATION(AnnotateIgnoreReadsBegin);  // In ThreadSanitizer this covers writes too.
SHEAF_ANNOTATION(AnnotateIgnoreReadsEnd);
SHEAF_ANNOTATION(AnnotateIgnoreSyncBegin);
SHEAF_ANNOTATION(AnnotateIgnoreSyncEnd);

namespace sheaf::detail::sanitizers {
namespace {

thread_local unsigned hiding_depth = 0;

void hide() {
  AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
  AnnotateIgnoreSyncBegin(__FILE__, __LINE__);
}

void show() {
  AnnotateIgnoreSyncEnd(__FILE__, __LINE__);
  AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
}

}  // namespace

void begin_hiding() {
  if (hiding_depth++ == 0) hide();
}

void end_hiding() {
  if (--hiding_depth == 0) show();
}

Shown::Shown(const Ordering* ordering) : ordering_(ordering) {
  if (ordering_ == nullptr) return;
  depth_ = std::exchange(hiding_depth, 0);
  if (depth_ != 0) show();
  for (const void* token : ordering_->after) acquire(token);
}

Shown::~Shown() {
  if (ordering_ == nullptr) return;
  for (const void* token : ordering_->before) release(token);
  hiding_depth = depth_;
  if (depth_ != 0) hide();
}

}  // namespace sheaf::detail::sanitizers
