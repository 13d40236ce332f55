; Each kernel becomes a SPIR-V module of its own.
target triple = "spirv64v1.4-unknown-unknown"

; emit:      code [first]
; emit-NEXT: code [second]
define void @first(ptr byval([8 x i8]) align 8 %closure) "sheaf-kernel" {
  %out = load ptr, ptr %closure
  store i32 1, ptr %out
  ret void
}

define void @second(ptr byval([8 x i8]) align 8 %closure) "sheaf-kernel" {
  ret void
}
