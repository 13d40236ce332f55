; A region, with the parameters of work_item.hpp, for the passes that follow the cut.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @region(ptr %closure, i64 %group, i64 %g1, i64 %g2, i64 %groups, i64 %n1, i64 %n2, i32 %x, i32 %y, i32 %z,
                    i32 %width, i32 %height, i32 %depth, ptr noalias %tile, ptr %scratch, ptr %block, i32 %slot,
                    ptr %shared_in, ptr %shared_out) {
  %own = alloca [4 x i32], align 4
  %index = zext i32 %x to i64
  %pair = getelementptr inbounds [2 x i32], ptr %tile, i64 %index
  %second = getelementptr inbounds i8, ptr %pair, i64 4
  %left = load i32, ptr %pair, align 8
  %right = load i32, ptr %second, align 4
  %product = mul i32 %left, %right
  call void @llvm.memset(ptr align 4 %own, i8 0, i64 16, i1 false)
  %element = getelementptr i32, ptr %own, i64 %group
  store i32 %product, ptr %element, align 4
  %old = atomicrmw add ptr %scratch, i32 %product monotonic
  ret void
}

; split-values-NOT: call void @llvm.memset
; split-values-COUNT-4: store i32 0,

; atomics: load i32, ptr %scratch
; atomics-NOT: atomicrmw

; Sixteen work-items' elements lie side by side.
; private-arrays-NOT: alloca
; private-arrays: getelementptr i8, ptr %block,
; private-arrays: mul i64 %{{.*}}, 16

; fiber-regions: define internal void @region.fiber(ptr
; fiber-regions: @__sheaf_item
; fiber-regions: atomicrmw add

; merge-accesses: load <2 x i32>, ptr %pair

; prepare-lanes: define internal void @region.
; prepare-lanes: alloca [256 x i8], align 64

; vectorize: define internal void @vector({{.*}}, <8 x i1>
; vectorize: mul <8 x i32>

; group-loops: define internal void @region.scalar(ptr %0, ptr %1, i64 %2, i64 %3,
; group-loops: mul i32

; versions: define internal void @region.span(
; versions: @__sheaf_cpu_level
; versions: call void @region.avx2(
; versions: call void @region.scalar(
