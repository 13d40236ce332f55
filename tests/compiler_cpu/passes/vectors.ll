; A version's vector code, as LLVM's optimiser leaves it.

; The addresses move to the gather, and the mask crosses blocks in lanes of 32 bits.
; finish-vectors: sext <8 x i1> %mask to <8 x i32>
; finish-vectors-NOT: getelementptr
; finish-vectors: {{^}}scattered:
; finish-vectors-NEXT: getelementptr i32, ptr %data, <8 x i32> %index
; finish-vectors-NEXT: icmp slt <8 x i32>
define <8 x i32> @version(ptr %data, <8 x i32> %index, i1 %is_run) "prefer-vector-width"="256" {
start:
  %mask = icmp ult <8 x i32> %index, splat (i32 100)
  %addresses = getelementptr i32, ptr %data, <8 x i32> %index
  br i1 %is_run, label %run, label %scattered, !prof !{!"branch_weights", i32 2000, i32 1}
scattered:
  %each = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 4 %addresses, <8 x i1> %mask, <8 x i32> poison)
  ret <8 x i32> %each
run:
  %whole = load <8 x i32>, ptr %data
  ret <8 x i32> %whole
}

; A blend is stored whole, and one prefetch serves a line.
; finish-vectors-LABEL: @blended(
; finish-vectors-COUNT-1: call void @llvm.prefetch
; finish-vectors-NOT: call void @llvm.prefetch
; finish-vectors: store volatile <8 x i32>
define void @blended(ptr %data, <8 x i32> %value, <8 x i1> %mask) "prefer-vector-width"="256" {
  %next = getelementptr i8, ptr %data, i64 4
  call void @llvm.prefetch(ptr %data, i32 0, i32 3, i32 1)
  call void @llvm.prefetch(ptr %next, i32 0, i32 3, i32 1)
  %old = load <8 x i32>, ptr %data
  %blend = select <8 x i1> %mask, <8 x i32> %value, <8 x i32> %old
  store <8 x i32> %blend, ptr %data
  ret void
}

; Comparisons of different widths meet in lanes of 32 bits.
; finish-vectors-LABEL: @mixed(
; finish-vectors: and <8 x i32>
; finish-vectors: @llvm.x86.avx.movmsk.ps.256
define i8 @mixed(<8 x double> %long, <8 x i32> %short) "prefer-vector-width"="256" {
  %positive = fcmp ogt <8 x double> %long, zeroinitializer
  %small = icmp slt <8 x i32> %short, splat (i32 100)
  %both = and <8 x i1> %positive, %small
  %bits = bitcast <8 x i1> %both to i8
  ret i8 %bits
}
