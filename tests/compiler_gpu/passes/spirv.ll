; The passes for SPIR-V devices. Each is run alone, and the lines with its name are matched against the result.
target triple = "spirv64v1.4-unknown-unknown"

; legality: refused recurses: it is recursive
; plain-memory: @pair = internal {{.*}}constant [1 x i64] [i64 8589934593]
@pair = internal constant { i32, i32 } { i32 1, i32 2 }, align 8
@format = private constant [3 x i8] c"%d\00"
@names = internal constant [1 x ptr] [ptr @format]

declare i32 @printf(ptr, ...)
declare void @__sheaf_fence(i32, i32)
declare ptr @sheaf.local_parameter()

; fold-math: fmul float %x, %x
; bind-math: call float @_Z3sinf(float
define float @math(float %x) {
  %square = call float @llvm.pow(float %x, float 2.0)
  %sine = call float @llvm.sin(float %square)
  ret float %sine
}

; printf-NOT: call {{.*}} @printf(
; printf:     define void @prints
; printf-NOT: double
; printf:     @__sheaf_print_ring
define void @prints(i32 %x, float %real) {
  %promoted = fpext float %real to double
  call i32 (ptr, ...) @printf(ptr @format, i32 %x, double %promoted)
  ret void
}

define internal ptr @local_memory() noinline {
  %memory = call ptr @sheaf.local_parameter()
  ret ptr %memory
}

; inline-frame-users:     define void @kernel
; inline-frame-users-NOT: @local_memory
; inline-frame-users:     call ptr @sheaf.local_parameter()
; pointer-tables: [[TABLE:%.*]] = alloca [1 x i64]
; pointer-tables: getelementptr ptr, ptr [[TABLE]], i64 %index
; scopes: fence syncscope("workgroup") acquire
define void @kernel(ptr byval([8 x i8]) align 8 %closure) "sheaf-kernel" {
  %index = load i64, ptr %closure
  %entry = getelementptr ptr, ptr @names, i64 %index
  %name = load ptr, ptr %entry
  %memory = call ptr @local_memory()
  store ptr %name, ptr %memory
  call void @__sheaf_fence(i32 2, i32 2)
  ret void
}

; simplify-COUNT-2: fneg float
define void @vectors(ptr %p) {
  %both = load <2 x float>, ptr %p
  %negated = fneg <2 x float> %both
  store <2 x float> %negated, ptr %p
  ret void
}

; plain-operations:      define i32 @operations
; plain-operations-NOT:  freeze
; plain-operations:      cmpxchg
; odd-integers:      define i32 @operations
; odd-integers:      add i64
; odd-integers-NEXT: and i64 {{.*}}, 16777215
; dead-code:     define i32 @operations
; dead-code-NOT: %unused
; dead-code:     ret i32
define i32 @operations(ptr %p, i32 %x) {
  %frozen = freeze i32 %x
  %unused = load i32, ptr @pair
  %old = atomicrmw nand ptr %p, i32 %frozen monotonic
  %narrow = trunc i32 %old to i24
  %sum = add i24 %narrow, 1
  %wide = zext i24 %sum to i32
  ret i32 %wide
}

define void @recurses() {
  call void @recurses()
  ret void
}
