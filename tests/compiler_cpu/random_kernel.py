"""Random kernels in which work-items meet. Each has one right result under the contract of docs/kernels.md."""

from dataclasses import dataclass, replace

from kernel_tree import Block, Do, If, Loop, Node, Word
from random_code import Code

KINDS = [
    "barriers",
    "masks",
    "range",
    "lockstep",
    "stray barriers",
    "maskless",
    "waits",
    "counts",
    "lockstep",
    "waits",
    "maskless",
]
NOTHING = Block()
BARRIER = Do("barrier();", NOTHING)
FINISH = Block(
    [Do("k.out[id] = a + 3 * b + 5 * c + 7 * d + u + t + wide % 1000003 + u32(real);"), Word("return", "return;")]
)

# How to take and give back the lock whose two words are at `L`.
LOCKS = [
    ("while (exchange(L, 1) != 0) {}", "publish(L, 0);"),
    ("while (compare_swap(L, 0, 1) != 0) {}", "exchange(L, 0);"),
    ("do { while (observe(L) != 0) {} } while (exchange(L, 1) != 0);", "publish(L, 0);"),
    ("u32 seen = 0, free; do { free = seen & ~1U; seen = compare_swap(L, free, free | 1); } while (seen != free);", "draw(L);"),
    ("const u32 turn = draw(L + 1); while (observe(L) != turn) {}", "publish(L, turn + 1);"),
]  # fmt: skip


@dataclass(frozen=True)
class Place:
    """What may be written at some point of a kernel."""

    depth: int = 0
    together: bool = True  # All work-items that have not returned get here.
    in_loop: bool = False
    mask: str = "~0U"  # The lanes of the sub-group that get here.
    ordered: bool = True  # No other side of a branch uses `cells`, as the sides may run in either order.


class Kernel(Code):
    """One seed's kernel. Its kind decides which operations between work-items it has."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed, KINDS[seed % len(KINDS)])
        self.seed = seed
        self.name = f"seed_{seed}"
        self.is_hip = self.kind not in ("range", "stray barriers") and seed // len(KINDS) % 2 == 0
        self.width = 32 if self.is_hip else self.random.choice([8, 16, 32])
        self.returns = self.kind != "waits" and self.random.random() < 0.5
        self.locks = self.random.choices(LOCKS, k=2)
        self.flags = 0
        start: list[Node] = []
        if self.kind != "range":
            clear = "for (u32 n = me; n < 1024; n += size) cells[n] = mine[n] = n; tile[me] = tile[1024 + me] = me;"
            start = [Do(clear), Do("if (me == 0) { first = 5; second = 6; for (u32& word : sync) word = 0; }"), BARRIER]
        end = [Do(self.count())] if self.kind == "counts" else []
        self.tree = Block([*start, self.block(Place()), *self.rare_forms(), *end, *([] if end else [FINISH])])

    def rare_forms(self) -> list[Node]:
        """What each kernel of a kind ends with, as a few seeds would seldom have it."""
        if self.kind == "barriers":
            return [self.across_barrier(Place(), roll) for roll in (0.3, 0.4)]
        if self.kind != "maskless":
            return []
        leave = If("(me + i0) % 3 == 0", Block([self.sub_group(None), Word("break", "break;")]))
        return [Do("i0 = 0;"), Loop("i0 < k.small[0]", "++i0", Block([Do("a += i0; b += a; c += b; d += c;"), leave]))]

    def variable(self) -> str:
        return self.pick("a", "b", "c", "d")

    def count(self) -> str:
        """Additions that nothing reads, which may be put off unless they are to local or private memory."""
        target = self.pick("mine + me", "words + 3")
        choice = f"({self.condition(self.random.random() < 0.5)} ? {target} : k.counters + 2 + id % 999)"
        return f"add({choice}, {self.value(1)}); add(k.counters + 2 + me % 7, mine[me] + words[3] + a + b + c + d);"

    def selected(self) -> Node:
        """An access through a pointer that may be to any kind of memory."""
        one, two, three = self.random.sample(["mine + me", "k.out + k.items + id", "words + u % 8", "words + 1"], 3)
        pointer = f"{self.condition(False)} ? {one} : {self.condition(True)} ? {two} : {three}"
        update = self.pick(f"*p += {self.value(1)};", f"add(p, {self.value(1)});")
        return Do(f"{{ u32* p = {pointer}; {update} {self.variable()} += mine[me] + *p; }}")

    def across_barrier(self, place: Place, roll: float) -> Node:
        v = self.variable()
        lane = self.pick("me + 1", "me ^ 5", self.uniform(), self.value(0))
        if place.together and self.kind != "stray barriers":
            if roll < 0.2:
                few = self.pick(
                    "x == 0", "me == 0", "x < u % 40", "2 * x + 1 <= t", "int(x) < int(u % 50) - 9", "x > t % 9"
                )
                return Block([BARRIER, Do(f"if ({few}) k.out[k.items + id] += {self.value(1)};"), BARRIER])
            if roll < 0.35:
                write = f"if (me == k.zero) *({self.condition(True)} ? &first : &second) += {self.value(1)};"
                return Block([BARRIER, Do("got = first;"), Do(write), BARRIER, Do(f"if (me == 0) {v} += got;")])
            if roll < 0.5:
                fill = Do(f"if (me < 512) reinterpret_cast<u64*>(mine)[me] = wide + {self.value(1)};")
                read = Do(f"{v} += mine[0] + mine[1];")
                return Block(
                    [
                        BARRIER,
                        Do("rounds = 0;"),
                        Loop("rounds < k.small[2]", "++rounds", Block([fill, BARRIER, read, BARRIER])),
                    ]
                )
        store = Do(f"tile[phase * 1024 + me] = {self.value(1)};")
        return Block([store, BARRIER, Do(f"{v} += tile[phase * 1024 + ({lane}) % size]; phase ^= 1;")])

    def sub_group(self, mask: str | None) -> Node:
        """With no mask, an operation takes the lanes that reach it together."""
        use = Do(f"{self.variable()} += got;")
        if self.random.random() < 0.5:
            lane = self.pick("me + 1", "me ^ 5", self.uniform(), self.value(0))
            call = f"shuffle({mask}, give, from)" if mask else "shuffle(give, from)"
            return Block(
                [Do(f"give = {self.value(1)}; from = ({lane}) % lanes;"), Word("shuffle", f"got = {call};"), use]
            )
        call = f"ballot({mask}, give)" if mask else "ballot(give)"
        return Block([Do(f"give = {self.condition(False)};"), Word("ballot", f"got = {call};"), use])

    def late_shuffles(self) -> Node:
        """Lanes skip different numbers of rounds, and each shuffle waits for them all."""
        skip = "if (k.in[id + spins++] % 3 == 0) continue;"
        text = f"for (spins = rounds = 0; rounds < k.small[0] % 4;) {{ {skip} a += shuffle(~0U, a + b, (me ^ 1) % lanes); ++rounds; }}"
        step = Block([Do("give = a + b; from = (me ^ 1) % lanes;"), Word("shuffle", ""), Do("a += got;")])
        return Do(text, Block([Do("rounds = 0;"), Loop("rounds < k.small[0] % 4", "++rounds", step)]))

    def in_lockstep(self) -> Node:
        """The lanes of a sub-group pass values through its own part of `cells`, with no barrier."""
        other = self.pick("(me + 1)", "(me + 4)", "(me ^ 9)", "0", self.uniform(), self.value(0))
        read = f"cells[me / lanes * lanes + {other} % lanes]"
        own = self.pick("cells[me]", "cells[me]", "cells[me ^ 3]", "cells[me ^ (lanes - 1)]")
        forms: list[Node] = [
            Do(f"{self.variable()} += {read};"),
            Do(f"{own} = {self.value(1)};"),
            Block([Do(f"got = {own} + {read};"), Do(f"{own} = got;")]),
            Block([Do(f"{own} = {self.value(0)};"), Do(f"{self.variable()} ^= {read};")]),
            Do(f"if (me % lanes == {self.uniform()} % lanes) {read} = {self.value(0)};"),
        ]
        return self.random.choice(forms)

    def locked(self) -> Node:
        """A count that is only right if one work-item at a time makes it."""
        which = self.random.randrange(2)
        take, give = self.locks[which]
        lock, guarded = [("sync", "sync[2]"), ("k.locks", "k.locks[2]")][which]
        update = f"{{ const u32 old = {guarded}; {guarded} = old + 1; add(k.counters + 3, old); }}"
        if self.random.random() < 0.5:
            update += f" mine[me] += {self.value(0)};"
        return Do(f"{{ u32* const L = {lock}; {take} {update} {give} }}", Do(update))

    def handed_over(self) -> Node:
        """One work-item waits for another, which may come later, in its own sub-group or not."""
        self.flags += 2
        flag = self.pick(f"sync + {2 + self.flags}", f"k.flags + group * 64 + {self.flags}")
        receiver, sender = (f"me == {self.uniform()} * {self.pick('1', '7')} % size" for _ in range(2))
        v, value = self.variable(), self.pick("id", "k.in[id]")
        send = f"if ({sender}) {{ ({flag})[1] = {value}; publish({flag}, 1); }}"
        receive = f"if ({receiver}) {{ while (observe({flag}) == 0) {{}} {v} += ({flag})[1]; }}"
        # The sender is in neither test if it is the receiver too, as it would wait for itself.
        is_same = f"({sender}) && ({receiver})"
        text = f"if ({is_same}) {{ {send} }} {receive} if (!({is_same})) {{ {send} }}"
        return Do(text, Block([Do(send), Do(receive)]))

    def look_back(self) -> Node:
        self.flags += 2
        cell = f"k.flags + group * 64 + {self.flags}"
        wait = f"while ((got = observe({cell} - 64)) == 0) {{}}"
        chain = Do(f"if (me == 0) {{ got = 0; if (group > 0) {wait} publish({cell}, (got + a) | 1); b += got; }}")
        return Block([chain, self.sub_group(None)])

    def meeting(self, place: Place) -> Node:
        roll = self.random.random()
        can_wait = place.together or self.kind == "stray barriers"
        if self.kind == "range":
            return Do(self.simple(place.together))
        if self.kind == "masks" and roll < 0.8:
            return self.late_shuffles() if place.depth == 0 and roll < 0.1 else self.sub_group(place.mask)
        if self.kind == "waits" and place.depth == 0 and roll < 0.5 and self.flags < 24:
            return self.handed_over() if roll < 0.3 else self.look_back()
        if self.kind == "waits" and roll < 0.7:
            return self.locked()
        if self.kind in ("lockstep", "waits") and place.ordered and roll < 0.85:
            return self.in_lockstep()
        if self.kind in ("maskless", "lockstep") and roll < 0.9:
            return self.sub_group(None)
        return (
            self.across_barrier(place, self.random.random())
            if can_wait
            else self.selected()
            if self.kind != "stray barriers"
            else NOTHING
        )

    def branch(self, place: Place, uniform: bool) -> Node:
        inner = replace(place, depth=place.depth + 1, together=place.together and uniform)
        other = replace(inner, ordered=inner.ordered and uniform)
        condition = self.condition(uniform)
        before: Node = NOTHING
        if self.kind == "masks" and not uniform:
            mask = self.fresh("mask")
            before = Do(f"const u32 {mask} = ballot({place.mask}, {condition});", NOTHING)
            inner, other = replace(inner, mask=mask), replace(other, mask=f"({place.mask} & ~{mask})")
        otherwise = self.block(other) if self.random.random() < 0.5 else NOTHING
        return Block([before, If(condition, self.block(inner), otherwise)])

    def loop(self, place: Place, uniform: bool) -> Node:
        i, end = f"i{place.depth}", f"end{place.depth}"
        inner = replace(place, depth=place.depth + 1, together=place.together and uniform, in_loop=not uniform)
        start, step = ("0", "1") if uniform or self.random.random() < 0.5 else ("me", "size")
        bound = f"{self.uniform() if uniform else self.value(1)} % {'5' if start == '0' else '(3 * size)'}"
        before: Node = NOTHING
        prefix = ""
        if self.kind == "masks" and not uniform:
            inner = replace(inner, mask=self.fresh("mask"))
            before = Do(f"u32 {inner.mask} = {place.mask};", NOTHING)
            prefix = f"{inner.mask} = ballot({inner.mask}, {i} < {end}), "
        leaves = uniform and self.random.random() < 0.3
        leave = If(self.condition(True), Block([Word("break", "break;")])) if leaves else NOTHING
        if self.kind in ("maskless", "lockstep") and self.random.random() < 0.3:
            last = self.sub_group(None) if self.random.random() < 0.5 else NOTHING
            body = Block([If(f"{i} >= {end}", Block([last, Word("break", "break;")])), self.block(inner)])
            return Block([Do(f"{i} = {start}; {end} = {bound};"), Loop("true", f"{i} += {step}", body)])
        body = Block([Do(f"d += k.in[{i} + x];"), self.block(inner), leave, self.block(inner)])
        return Block(
            [before, Do(f"{i} = {start}; {end} = {bound};"), Loop(f"{i} < {end}", f"{i} += {step}", body, prefix)]
        )

    def jump(self, uniform: bool) -> Node:
        word = self.pick("break", "continue")
        last = self.sub_group(None) if self.kind == "maskless" and self.random.random() < 0.6 else NOTHING
        return If(self.condition(uniform), Block([last, Word(word, word + ";")]))

    def statement(self, place: Place) -> Node:
        roll, uniform = self.random.random(), self.random.random() < 0.4
        if place.depth < 3 and roll < 0.34 - 0.09 * place.depth:
            return self.branch(place, uniform) if self.random.random() < 0.5 else self.loop(place, uniform)
        if roll > 0.68:
            return self.meeting(place)
        if roll > 0.66:
            return Do(self.tangle())
        if roll > 0.63 and self.kind != "range":
            return self.selected()
        if roll > 0.59 and self.returns and self.kind != "counts":
            return If(f"{self.condition(False)} && {self.value(0)} % 2", FINISH)
        if roll > 0.47 and place.in_loop and self.kind != "masks":
            return self.jump(uniform)
        return Do(self.simple(place.together))

    def block(self, place: Place) -> Block:
        count = self.random.randint(1, 2) if place.depth else self.random.randint(4, 6)
        return Block([self.statement(place) for _ in range(count)])
