; A region with an index that cannot overflow, and one that may wrap round in any launch.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @region(ptr align 8 %closure, i64 %group, i64 %g1, i64 %g2, i64 %groups, i64 %n1, i64 %n2, i32 %x, i32 %y,
                    i32 %z, i32 %width, i32 %height, i32 %depth, ptr noalias %tile, ptr %scratch, ptr %block, i32 %slot,
                    ptr %shared_in, ptr %shared_out) {
  %offset = load i32, ptr %scratch
  %short_group = trunc i64 %group to i32
  %start = mul i32 %short_group, %width
  %id = add i32 %start, %x
  %moved = add nsw i32 %id, %offset
  %index = sext i32 %moved to i64
  %source = getelementptr i32, ptr %tile, i64 %index
  %value = load i32, ptr %source
  %before = add i32 %id, -1
  %wrapped = zext i32 %before to i64
  %target = getelementptr i32, ptr %tile, i64 %wrapped
  store i32 %value, ptr %target
  ret void
}

; bound-indices: [[ID:%.+]] = sext i32 %id to i64, !sheaf.nowrap
; bound-indices: [[INDEX:%.+]] = add i64 [[ID]],
; bound-indices: %source = getelementptr i32, ptr %tile, i64 [[INDEX]]
; bound-indices: zext i32 %before to i64{{$}}
; bound-indices: define internal i1 @indices.fit(
; bound-indices: fcmp olt double
