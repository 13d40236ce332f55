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
