; The passes over one kernel's SPIR-V module. The lines with a pass's name are matched against what it makes alone.
target triple = "spirv64v1.4-unknown-unknown"

declare i64 @sheaf.group_id(i32)

; work-item-queries: call i64 @_Z12get_group_idj(i32 0)
; kernel-frame: define spir_kernel void @kernel(ptr byval({ [1 x i64] }) align 8 %0, ptr addrspace(3) %1, i64 %2)
; infer-spaces: store i64 %group, ptr addrspace(1) %global
; ordered-access: call {{.*}}__spirv_AtomicLoad
; conventions: call spir_func i64 @sheaf.group_id
define void @kernel(ptr addrspace(4) byval([8 x i8]) align 8 %closure) "sheaf-kernel" {
  %group = call i64 @sheaf.group_id(i32 0)
  %global = load ptr addrspace(1), ptr addrspace(4) %closure
  %generic = addrspacecast ptr addrspace(1) %global to ptr addrspace(4)
  store i64 %group, ptr addrspace(4) %generic
  %flag = load atomic i32, ptr addrspace(1) %global acquire, align 4
  ret void
}
