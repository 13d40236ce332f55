; A kernel's copy with a barrier, on its way to regions.
target triple = "x86_64-pc-linux-gnu"

declare i32 @sheaf.cpu.__sheaf_local_id(i32)
declare ptr @sheaf.cpu.__sheaf_local_memory()
declare void @sheaf.cpu.__sheaf_group_barrier()

define void @kernel(ptr %closure) {
  %id = call i32 @sheaf.cpu.__sheaf_local_id(i32 0)
  %tile = call ptr @sheaf.cpu.__sheaf_local_memory()
  %cell = getelementptr i32, ptr %tile, i32 %id
  %kept = load i32, ptr %cell
  call void @sheaf.cpu.__sheaf_group_barrier()
  %is_early = icmp ult i32 %id, 5
  br i1 %is_early, label %write, label %end
write:
  store i32 %kept, ptr %cell
  br label %end
end:
  ret void
}

; flatten: define internal void @kernel({{.*}} i32 range(i32 0, 1024) %7,
; flatten-NEXT: %cell = getelementptr i32, ptr %13, i32 %7

; The loaded value goes through the frame, and the address is computed again.
; cut-barriers: define
; cut-barriers: getelementptr i32, ptr %15,
; cut-barriers: store i32 %kept,
; cut-barriers: store i64 1, ptr %18
; cut-barriers: define
; cut-barriers-DAG: getelementptr i32, ptr %13, i32 %7
; cut-barriers-DAG: getelementptr i32, ptr %15,

; idle-items: define internal i1 @busy
; idle-items: icmp ult i32 %7, 5
