; How warps are kept together on NVIDIA GPUs. The lines with a pass's name are matched against what it makes alone.
target triple = "nvptx64-nvidia-cuda"

; emit: code [] sm_75
@cells = internal addrspace(3) global [256 x i32] undef

; After a loop that lanes leave one by one, the mask is the whole warp's. Inside a branch, it is the branch's vote.
; converge-LABEL: @masks
; converge:       done:
; converge-NEXT:  shfl.sync.idx.i32(i32 -1,
; converge:       [[VOTE:%.*]] = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %is_low)
; converge-NEXT:  [[LOW:%.*]] = and i32 [[VOTE]], -1
; converge:       shfl.sync.idx.i32(i32 [[LOW]],
define ptx_kernel void @masks(ptr byval([8 x i8]) align 8 %closure) #0 {
entry:
  %word = load ptr, ptr %closure
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %retry
retry:
  %expected = phi i32 [0, %entry], [%seen, %retry]
  %pair = cmpxchg ptr %word, i32 %expected, i32 %lane monotonic monotonic
  %seen = extractvalue { i32, i1 } %pair, 0
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %done, label %retry
done:
  %all = call i32 @llvm.nvvm.activemask()
  %x = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 %all, i32 %lane, i32 0, i32 31)
  %is_low = icmp ult i32 %lane, 8
  br i1 %is_low, label %low, label %end
low:
  %some = call i32 @llvm.nvvm.activemask()
  %y = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 %some, i32 %x, i32 0, i32 31)
  br label %end
end:
  store i32 %x, ptr %word
  ret void
}

; A lane that holds a lock waits for no other, and once it has let go, it does.
; converge-LABEL: @locks
; converge:       held:
; converge-NOT:   i32 -1
; converge:       %holders = call i32 @llvm.nvvm.activemask()
; converge:       store i32 %holders
; converge-NEXT:  [[HERE:%.*]] = call i32 @llvm.nvvm.activemask()
; converge-NEXT:  bar.warp.sync(i32 [[HERE]])
; converge:       atomicrmw xchg ptr %word, i32 0
; converge-NEXT:  vote.ballot.sync(i32 -1, i1 true)
define ptx_kernel void @locks(ptr byval([8 x i8]) align 8 %closure) #0 {
entry:
  %word = load ptr, ptr %closure
  br label %spin
spin:
  %old = atomicrmw xchg ptr %word, i32 1 monotonic
  %is_free = icmp eq i32 %old, 0
  br i1 %is_free, label %held, label %spin
held:
  %holders = call i32 @llvm.nvvm.activemask()
  store i32 %holders, ptr addrspace(3) @cells
  %back = load i32, ptr addrspace(3) @cells
  %mine = atomicrmw xchg ptr %word, i32 0 monotonic
  %all = call i32 @llvm.nvvm.activemask()
  %sum = add i32 %all, %back
  store i32 %sum, ptr %word
  ret void
}

; A lane's own cell needs nothing, nor does a neighbour's after a barrier. Without one it needs a fence.
; converge-LABEL: @neighbours
; converge-NOT:   bar.warp.sync
; converge:       store i32 %after_barrier
; converge-NEXT:  bar.warp.sync(i32 -1)
; converge-NEXT:  %in_lockstep = load
define ptx_kernel void @neighbours(ptr byval([8 x i8]) align 8 %closure) #0 {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i32, ptr addrspace(3) @cells, i32 %x
  %next = getelementptr i32, ptr addrspace(3) %own, i32 1
  store i32 %x, ptr addrspace(3) %own
  %same = load i32, ptr addrspace(3) %own
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %after_barrier = load i32, ptr addrspace(3) %next
  store i32 %after_barrier, ptr addrspace(3) %own
  %in_lockstep = load i32, ptr addrspace(3) %next
  ret void
}

; Lanes meet where a branch ends, if one of them wrote in it what another goes on to read.
; converge-LABEL: @joins
; converge:       end:
; converge-NEXT:  bar.warp.sync(i32 -1)
define ptx_kernel void @joins(ptr byval([8 x i8]) align 8 %closure) #0 {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is_first = icmp eq i32 %x, 0
  br i1 %is_first, label %first, label %end
first:
  store volatile i32 5, ptr addrspace(3) @cells
  br label %end
end:
  %value = load volatile i32, ptr addrspace(3) @cells
  ret void
}

; loop-exits:      found:
; loop-exits:      [[NEVER:%.*]] = call i1 @sheaf.never()
; loop-exits-NEXT: br i1 [[NEVER]], label %round,
define ptx_kernel void @leaves(ptr byval([8 x i8]) align 8 %closure) #0 {
entry:
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %round
round:
  %turn = phi i32 [0, %entry], [%next, %again]
  %is_own = icmp eq i32 %turn, %lane
  br i1 %is_own, label %found, label %again
found:
  store i32 %lane, ptr addrspace(3) @cells
  ret void
again:
  %next = add i32 %turn, 1
  br label %round
}

; finish-lockstep-LABEL: @stores
; finish-lockstep-NEXT:  store volatile i32 1
; finish-lockstep-NEXT:  barrier.cta.sync
define ptx_kernel void @stores(ptr byval([8 x i8]) align 8 %closure) #0 "sheaf-ordered-stores" {
  store i32 1, ptr addrspace(3) @cells
  call void @llvm.nvvm.bar.warp.sync(i32 -1)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

; emit-NEXT: code [rounds] sm_75
; emit-NEXT: code [rounds] sm_80
; emit-NOT:  code [
define ptx_kernel void @rounds(ptr byval([8 x i8]) align 8 %closure) #0 {
  %wide = load float, ptr addrspace(3) @cells
  %narrow = fptrunc float %wide to bfloat
  store bfloat %narrow, ptr addrspace(3) @cells
  ret void
}

attributes #0 = { "sheaf-kernel" "sheaf-hip-device" }
