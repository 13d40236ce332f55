; The passes over one kernel's SPIR-V module. The lines with a pass's name are matched against what it makes alone.
target triple = "spirv64v1.4-unknown-unknown"

declare i64 @sheaf.group_id(i32)

; work-item-queries: call i64 @_Z12get_group_idj(i32 0)
; kernel-frame: define spir_kernel void @kernel(ptr byval({ [1 x i64] }) align 8 %0, ptr addrspace(3) %1, i64 %2)
; infer-spaces: store i64 %group, ptr addrspace(1) %global
; ordered-access: call {{.*}}__spirv_AtomicLoad
; ordered-access: call i32 @{{.*}}__spirv_AtomicIAdd{{.*}}(ptr addrspace(1) %global, i32 0, i32 776, i32 1)
; ordered-access: call float @{{.*}}__spirv_AtomicFAddEXT{{.*}}(ptr addrspace(1) %global, i32 0, i32 770, float 1.0
; compare-addresses:      [[WORD:%.*]] = ptrtoint ptr addrspace(4) %generic to i64
; compare-addresses-NEXT: icmp eq i64 [[WORD]], 0
; conventions: call spir_func i64 @sheaf.group_id
define void @kernel(ptr addrspace(4) byval([8 x i8]) align 8 %closure) "sheaf-kernel" {
  %group = call i64 @sheaf.group_id(i32 0)
  %global = load ptr addrspace(1), ptr addrspace(4) %closure
  %generic = addrspacecast ptr addrspace(1) %global to ptr addrspace(4)
  store i64 %group, ptr addrspace(4) %generic
  %flag = load atomic i32, ptr addrspace(1) %global acquire, align 4
  %count = atomicrmw add ptr addrspace(1) %global, i32 1 acq_rel
  %sum = atomicrmw fadd ptr addrspace(1) %global, float 1.0 acquire
  %is_null = icmp eq ptr addrspace(4) %generic, null
  store i1 %is_null, ptr addrspace(1) %global
  ret void
}

; switches:     define void @exported
; switches-NOT: switch i32
; linked-pointers: [[BYTES:%.*]] = getelementptr i8, ptr addrspace(4) %out, i64 0
; linked-pointers: store float %value, ptr addrspace(4) [[BYTES]]
define void @exported(ptr addrspace(4) %out, i32 %kind) {
entry:
  switch i32 %kind, label %other [ i32 1, label %end
                                   i32 5, label %end ]
other:
  br label %end
end:
  %value = phi float [ 1.0, %entry ], [ 1.0, %entry ], [ 2.0, %other ]
  store float %value, ptr addrspace(4) %out
  ret void
}
