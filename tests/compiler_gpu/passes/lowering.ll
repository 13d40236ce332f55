; The passes that all GPU targets share. Each is run alone, and the lines with its name are matched against the result.
target triple = "nvptx64-nvidia-cuda"

@counter = external global i32
@cell = internal addrspace(3) global i32 undef

declare float @sinf(float)
declare i32 @__sheaf_sub_group_size()
declare i32 @__sheaf_local_id(i32)
declare ptr @__sheaf_global_address(ptr, i64)

; math-intrinsics: call float @llvm.sin.f32(float %x)
define float @sine(float %x) {
  %y = call float @sinf(float %x)
  ret float %y
}

; value-parameters:      define internal i32 @first_of(ptr %pair)
; value-parameters-NEXT: [[COPY:%.*]] = alloca [2 x i32]
; value-parameters-NEXT: memcpy{{.*}} [[COPY]], ptr %pair, i64 8
define internal i32 @first_of(ptr byval([2 x i32]) %pair) {
  %first = load i32, ptr %pair
  ret i32 %first
}

; flatten:     define i32 @caller
; flatten-NOT: @first_of
; flatten:     ret i32
define i32 @caller(ptr %pair) {
  %first = call i32 @first_of(ptr byval([2 x i32]) %pair)
  ret i32 %first
}

; In HIP the second lane reads what the first has written, so the two branches must not become one switch.
; flatten:     define i32 @in_turn
; flatten-NOT: switch
; flatten:     ret i32
define i32 @in_turn(i32 %lane) "sheaf-hip-device" {
entry:
  %is_first = icmp eq i32 %lane, 0
  br i1 %is_first, label %first, label %between
first:
  store i32 1, ptr addrspace(3) @cell
  br label %between
between:
  %is_second = icmp eq i32 %lane, 1
  br i1 %is_second, label %second, label %end
second:
  %seen = load atomic i32, ptr addrspace(3) @cell monotonic, align 4
  br label %end
end:
  %result = phi i32 [0, %between], [%seen, %second]
  ret i32 %result
}

; device-variables:      [[ADDRESS:%.*]] = load ptr, ptr @__sheaf_slot_counter
; device-variables-NEXT: store i32 1, ptr [[ADDRESS]]
define void @counts() {
  %address = call ptr @__sheaf_global_address(ptr @counter, i64 4)
  store i32 1, ptr %address
  ret void
}

; The module is its own host here, so the copy stands beside the original.
; extract:      define {{.*}} @lane{{[0-9]+}}()
; extract-NEXT: %id = call i32 @sheaf_device___sheaf_local_id(i32 0)
; extract-NEXT: urem i32 %id, 32
define i32 @lane() {
  %id = call i32 @__sheaf_local_id(i32 0)
  %size = call i32 @__sheaf_sub_group_size()
  %lane = urem i32 %id, %size
  ret i32 %lane
}
