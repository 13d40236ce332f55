; A module with one kernel, as the front end leaves it: for the passes that take a whole module.
target triple = "x86_64-pc-linux-gnu"

@tile = internal thread_local global [64 x i32] zeroinitializer
@record = global { i32, i32, i32, i32, ptr, ptr, ptr, ptr, ptr, ptr, i32, i32, i64, i64, i64, ptr, ptr }
  { i32 2, i32 0, i32 8, i32 8, ptr null, ptr @item, ptr null, ptr null, ptr null, ptr null, i32 0, i32 0,
    i64 0, i64 16, i64 0, ptr null, ptr null }
@kernel = private constant [13 x i8] c"sheaf.kernel\00"
@local = private constant [12 x i8] c"sheaf.local\00"
@llvm.global.annotations = appending global [2 x { ptr, ptr, ptr, i32, ptr }] [
  { ptr, ptr, ptr, i32, ptr } { ptr @record, ptr @kernel, ptr null, i32 0, ptr null },
  { ptr, ptr, ptr, i32, ptr } { ptr @tile, ptr @local, ptr null, i32 0, ptr null }], section "llvm.metadata"

declare i32 @__sheaf_local_id(i32)
declare i32 @__sheaf_sub_group_size()
declare i32 @__sheaf_active_lanes()

define internal void @item(ptr %closure) {
  %id = call i32 @__sheaf_local_id(i32 0)
  %size = call i32 @__sheaf_sub_group_size()
  %lanes = call i32 @__sheaf_active_lanes()
  %sum = add i32 %lanes, %size
  %tile = call ptr @llvm.threadlocal.address(ptr @tile)
  %cell = getelementptr i32, ptr %tile, i32 %id
  store i32 %sum, ptr %cell
  ret void
}

; copy-kernels: define internal void @item.{{.*}}(ptr noalias align 8 dereferenceable(8)
; copy-kernels: call i32 @sheaf.cpu.__sheaf_local_id(i32 0)
; copy-kernels: add i32 %lanes, 16

; fiber-items: @record = {{.*}} ptr @[[ITEM:item\.[0-9]+]],
; fiber-items: define internal void @[[ITEM]](
; fiber-items: call i32 @__sheaf_converge(ptr %place)

; It never waits.
; prepare-kernels: @record = {{.*}} { i32 2, i32 16,
; prepare-kernels: @sheaf.cpu.pending = global [2 x ptr] [ptr @record, ptr @item.

; write-spans: @record = {{.*}}.span,
; write-spans: define internal void @{{.*}}.packed(
; write-spans: <16 x i32>

; finish-kernels-NOT: threadlocal.address{{.*}}@tile
; finish-kernels: call ptr @__sheaf_group_variable(ptr @tile.key, i64 256,
; finish-kernels-NOT: threadlocal.address{{.*}}@tile
