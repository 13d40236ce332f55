; The device's half of frontend.ll.
target triple = "nvptx64-nvidia-cuda"

define i32 @twice(i32 %x) "target-cpu"="sm_75" {
  %sum = add i32 %x, %x
  ret i32 %sum
}
