; The passes over the host's module. Each is run alone, and the lines with its name are matched against the result.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%record = type { i32, i32, i32, i32, ptr, ptr, ptr, ptr, ptr, ptr, i32, i64, i64, i64, ptr, ptr }

; requirements: @record = global %record { i32 2, i32 8, {{.*}} i32 0, i64 0, i64 16, i64 0,
; mark-asserts: @record = global %record { i32 2, i32 1,
; gpu-images:   @record = global %record { i32 2, i32 1, {{.*}} ptr @sheaf.image{{.*}}, i32 3, i64 0,
; gpu-images:   c".version 7.8\0A.target sm_75\0A{{.*}}.entry _Z6simple(
@record = global %record { i32 2, i32 0, i32 8, i32 8, ptr @name, ptr @item, ptr null, ptr null, ptr null, ptr null, i32 0, i64 0, i64 0, i64 0, ptr null, ptr null }
@name = private constant [7 x i8] c"simple\00"
@storage = internal thread_local global i32 0

@kernel = private constant [13 x i8] c"sheaf.kernel\00"
@local = private constant [12 x i8] c"sheaf.local\00"
@per_call = private constant [15 x i8] c"sheaf.per_call\00"
@size = private constant [30 x i8] c"sheaf.required_sub_group_size\00"
@sixteen = private constant { i64 } { i64 16 }

; call-locals: @llvm.global.annotations = {{.*}} { ptr @[[FIRST:storage\.[0-9]+]], ptr @local, {{.*}} { ptr @[[SECOND:storage\.[0-9]+]], ptr @local,
@llvm.global.annotations = appending global [4 x { ptr, ptr, ptr, i32, ptr }] [
  { ptr, ptr, ptr, i32, ptr } { ptr @record, ptr @kernel, ptr null, i32 0, ptr null },
  { ptr, ptr, ptr, i32, ptr } { ptr @storage, ptr @local, ptr null, i32 0, ptr null },
  { ptr, ptr, ptr, i32, ptr } { ptr @local_memory, ptr @per_call, ptr null, i32 0, ptr null },
  { ptr, ptr, ptr, i32, ptr } { ptr @require, ptr @size, ptr null, i32 0, ptr @sixteen }], section "llvm.metadata"

declare void @__assert_fail(ptr, ptr, i32, ptr)

define internal void @require() {
  ret void
}

define internal void @item(ptr %closure) {
  call void @require()
  call void @__assert_fail(ptr @name, ptr @name, i32 1, ptr @name)
  unreachable
}

define internal ptr @local_memory() {
  %address = call ptr @llvm.threadlocal.address(ptr @storage)
  ret ptr %address
}

; call-locals:      %a = call ptr @local_memory.
; call-locals-NEXT: %b = call ptr @local_memory.
; call-locals:      threadlocal.address.p0(ptr @[[FIRST]])
; call-locals:      threadlocal.address.p0(ptr @[[SECOND]])
define void @two_calls() {
  %a = call ptr @local_memory()
  %b = call ptr @local_memory()
  ret void
}

; hip-remove-gpu-code:      define void @with_ptx
; hip-remove-gpu-code-NEXT: call void @__assert_fail
; hip-remove-gpu-code-NEXT: ret void
define void @with_ptx() "sheaf-hip-device" {
  call void asm sideeffect "trap;", ""()
  ret void
}

; The device's half is hip_device.ll.
; hip-merge-NOT: @__sheaf_hip_model
; hip-merge:     define {{.*}} @"twice$device"(i32 %x) #[[HOSTS:[0-9]+]]
; hip-merge:     attributes #[[HOSTS]] = { "sheaf-hip-device" "target-cpu"="x86-64" }
define internal void @__sheaf_hip_model() "target-cpu"="x86-64" {
  ret void
}

; exchanged-values: define i32 @wrapper(i32 %value)
; exchanged-values-NEXT: call i32 @__sheaf_shuffle(i32 -1, i32 %value, i32 0)
define noundef i32 @wrapper(i32 noundef %value) {
  %moved = call noundef i32 @__sheaf_shuffle(i32 noundef -1, i32 noundef %value, i32 noundef 0)
  ret i32 %moved
}
declare i32 @__sheaf_shuffle(i32 noundef, i32 noundef, i32 noundef)
