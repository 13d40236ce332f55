; A region with a guard, a choice between copies of one address, and copies of its closure.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @region(ptr align 8 %closure, i64 %group, i64 %g1, i64 %g2, i64 %groups, i64 %n1, i64 %n2, i32 %x, i32 %y,
                    i32 %z, i32 %width, i32 %height, i32 %depth, ptr noalias %tile, ptr %scratch, ptr %block, i32 %slot,
                    ptr %shared_in, ptr %shared_out) {
  %unchanged = alloca [4 x i32], align 4
  %changed = alloca [4 x i32], align 4
  %inside = icmp ult i32 %x, 100
  br i1 %inside, label %work, label %done

work:
  %strides = getelementptr i8, ptr %closure, i64 8
  call void @llvm.memcpy(ptr %unchanged, ptr %strides, i64 16, i1 false)
  call void @llvm.memcpy(ptr %changed, ptr %strides, i64 16, i1 false)
  store i32 %x, ptr %changed
  %stride = getelementptr i32, ptr %unchanged, i64 %group
  %value = load i32, ptr %stride
  %leads = icmp eq i32 %x, 0
  br i1 %leads, label %leader, label %other

leader:
  %early = getelementptr inbounds i8, ptr %tile, i64 %group
  %first = getelementptr i8, ptr %tile, i64 %g1
  br label %join

other:
  %late = getelementptr i8, ptr %tile, i64 %group
  %second = getelementptr i8, ptr %tile, i64 %g2
  br label %join

join:
  %same = phi ptr [ %early, %leader ], [ %late, %other ]
  %different = phi ptr [ %first, %leader ], [ %second, %other ]
  store i32 %value, ptr %same
  store i32 %value, ptr %different
  br label %done

done:
  ret void
}

; closure-copies-NOT: %unchanged
; closure-copies: %changed = alloca
; closure-copies-NEXT: [[PLACE:%.+]] = getelementptr i8, ptr %closure, i64 8
; closure-copies: %stride = getelementptr i32, ptr [[PLACE]],

; equal-choices: join:
; equal-choices-NEXT: %different = phi
; equal-choices-NEXT: [[ADDRESS:%.+]] = getelementptr i8, ptr %tile, i64 %group
; equal-choices-NEXT: store i32 %value, ptr [[ADDRESS]]

; Only the first branch is a guard.
; assume-guards-COUNT-2: call i32 @sheaf.cpu.__sheaf_ballot(
; assume-guards-NOT: call i32 @sheaf.cpu.__sheaf_ballot(
