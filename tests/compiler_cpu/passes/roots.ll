; Products of reciprocal roots.

; cubed-roots-LABEL: @cubed(
; cubed-roots: [[CUBE:%.+]] = fmul fast float %x, %root
; cubed-roots-NEXT: fdiv fast float %mass, [[CUBE]]
define float @cubed(float %x, float %mass) {
  %root = call fast float @llvm.sqrt.f32(float %x)
  %inverse = fdiv fast float 1.0, %root
  %square = fmul fast float %inverse, %inverse
  %weighted = fmul fast float %inverse, %mass
  %pull = fmul fast float %square, %weighted
  ret float %pull
}

; This one may not be regrouped.
; cubed-roots-LABEL: @exact(
; cubed-roots: %cube = fmul float %square, %inverse
define float @exact(float %x) {
  %root = call fast float @llvm.sqrt.f32(float %x)
  %inverse = fdiv fast float 1.0, %root
  %square = fmul fast float %inverse, %inverse
  %cube = fmul float %square, %inverse
  ret float %cube
}
