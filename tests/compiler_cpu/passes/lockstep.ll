; Kernels' copies, for the passes that keep lanes together.
@one = internal thread_local global [64 x i32] zeroinitializer, !sheaf.local !{}
@other = internal thread_local global [64 x i32] zeroinitializer, !sheaf.local !{}

declare i32 @sheaf.cpu.__sheaf_local_id(i32)
declare void @sheaf.cpu.__sheaf_group_barrier()
declare i32 @sheaf.cpu.__sheaf_active_lanes()

; Accesses to different variables, or with a barrier between them, need no order.
; lockstep-LABEL: @apart(
; lockstep-NOT: sub_group_barrier
; lockstep: ret void
define void @apart(ptr %closure) {
  %id = call i32 @sheaf.cpu.__sheaf_local_id(i32 0)
  %one = call ptr @llvm.threadlocal.address(ptr @one)
  %other = call ptr @llvm.threadlocal.address(ptr @other)
  %cell = getelementptr i32, ptr %one, i32 %id
  store i32 %id, ptr %cell
  %first = load i32, ptr %other
  call void @sheaf.cpu.__sheaf_group_barrier()
  %second = load i32, ptr %one
  %out = load ptr, ptr %closure
  store i32 %second, ptr %out
  ret void
}

; lockstep-LABEL: @neighbours(
; lockstep: sub_group_barrier(i32 0)
; lockstep-NEXT: store i32 %id
; lockstep-NEXT: sub_group_barrier(i32 0)
; lockstep-NEXT: load i32, ptr %next
; lockstep-NEXT: sub_group_barrier(i32 0)
define void @neighbours(ptr %closure) {
  %id = call i32 @sheaf.cpu.__sheaf_local_id(i32 0)
  %one = call ptr @llvm.threadlocal.address(ptr @one)
  %cell = getelementptr i32, ptr %one, i32 %id
  %next = getelementptr i32, ptr %cell, i32 1
  store i32 %id, ptr %cell
  %found = load i32, ptr %next
  ret void
}

; lockstep-LABEL: @leaving(
; lockstep: leave:
; lockstep: ballot(i32 0, i1 false)
; lockstep: br i1 {{.*}}, label %head,
; fiber-steps-LABEL: @leaving(
; fiber-steps: head:
; fiber-steps-NEXT: %round{{.*}} = phi i64
; fiber-steps: call i32 @__sheaf_converge(ptr %place
define void @leaving(ptr %closure) {
start:
  %id = call i32 @sheaf.cpu.__sheaf_local_id(i32 0)
  br label %head
head:
  %count = phi i32 [ 0, %start ], [ %next, %again ]
  %all = call i32 @sheaf.cpu.__sheaf_active_lanes()
  %is_mine = icmp eq i32 %count, %id
  br i1 %is_mine, label %leave, label %again
leave:
  %peers = call i32 @sheaf.cpu.__sheaf_active_lanes()
  ret void
again:
  %next = add i32 %count, 1
  br label %head
}
