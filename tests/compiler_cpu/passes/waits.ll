; Loops that wait for another work-item, and loops that only look as if they did.

; waits: lock: may wait
define void @lock(ptr %word, ptr %plain) {
start:
  br label %head
head:
  %pair = cmpxchg ptr %word, i32 0, i32 1 monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %end, label %head
end:
  ret void
}

; waits: retry: never waits
define void @retry(ptr %word, ptr %plain) {
start:
  br label %head
head:
  %seen = phi i32 [ 0, %start ], [ %found, %head ]
  %pair = cmpxchg ptr %word, i32 %seen, i32 1 monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %end, label %head
end:
  ret void
}

; waits: version_lock: may wait
define void @version_lock(ptr %word, ptr %plain) {
start:
  br label %head
head:
  %seen = phi i32 [ 0, %start ], [ %found, %head ]
  %free = and i32 %seen, -2
  %pair = cmpxchg ptr %word, i32 %free, i32 1 monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %end, label %head
end:
  ret void
}

; waits: tickets: never waits
define void @tickets(ptr %word, ptr %plain) {
start:
  br label %head
head:
  %ticket = atomicrmw add ptr %word, i32 4 monotonic
  %done = icmp sge i32 %ticket, 100
  br i1 %done, label %end, label %head
end:
  ret void
}

; waits: counting_lock: may wait
define void @counting_lock(ptr %word, ptr %plain) {
start:
  br label %head
head:
  %ticket = atomicrmw add ptr %word, i32 1 monotonic
  %done = icmp slt i32 %ticket, 1
  br i1 %done, label %end, label %head
end:
  ret void
}

; waits: counted: never waits
define void @counted(ptr %word, ptr %plain) {
start:
  br label %head
head:
  %i = phi i32 [ 0, %start ], [ %next, %head ]
  %found = load volatile i32, ptr %word
  store i32 %found, ptr %plain
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 9
  br i1 %done, label %end, label %head
end:
  ret void
}

; waits: through_memory: may wait
define void @through_memory(ptr %word, ptr %plain) {
start:
  br label %head
head:
  %copy = load i32, ptr %plain
  %found = load volatile i32, ptr %word
  store i32 %found, ptr %plain
  %done = icmp ne i32 %copy, 0
  br i1 %done, label %end, label %head
end:
  ret void
}

; waits: fenced: may wait
define void @fenced(ptr %word, ptr %plain) {
start:
  br label %head
head:
  fence seq_cst
  %found = load i32, ptr %plain
  %done = icmp ne i32 %found, 0
  br i1 %done, label %end, label %head
end:
  ret void
}
