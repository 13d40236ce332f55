"""Writes random kernels for the differential test: generate_kernels.py OUTPUT FIRST_SEED COUNT.

Each has one right result. Arithmetic is unsigned, a work-item writes only cells of its own, atomic updates commute,
and values pass through local memory in two buffers that swap at every barrier.
"""

import random
import sys
from dataclasses import dataclass, replace
from pathlib import Path

PRELUDE = """#include "compiler_cpu/generated.hpp"

namespace sheaf::test {

static u32 least(u32 a, u32 b) { return a < b ? a : b; }
__attribute__((noinline)) static u32 stir(u32 a, u32 b) { return (a ^ b >> 3) * 2654435761U + __sheaf_local_id(0); }
static u32 digits(u32 a) { return a < 10 ? 1 : digits(a / 10) + digits(a / 1000) % 2; }
static void add(u32* counter, u32 amount) { __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED); }
"""

START = """
  const u32 x = __sheaf_local_id(0), y = __sheaf_local_id(1), z = __sheaf_local_id(2);
  const u32 width = __sheaf_local_size(0), size = width * __sheaf_local_size(1) * __sheaf_local_size(2);
  const u32 me = x + width * (y + __sheaf_local_size(1) * z);
  const u32 group = __sheaf_group_id(0) + __sheaf_group_count(0) * (__sheaf_group_id(1) +
                    __sheaf_group_count(1) * __sheaf_group_id(2));
  const u32 id = group * size + me;
  u32 a = id, b = k.in[id], c = y, d = 7, u = k.small[0], t = k.small[1], phase = 0, mask = ~0U, spins = 0;
  u64 wide = id * 0x100000001ULL;
  float real = x;
  const u32* cursor = k.in + id;
  u32 words[8] = {1, 2, 3, id};
  u8 chars[20] = {};
  Pair pairs[3] = {};
  u32* tile = static_cast<u32*>(__sheaf_local_memory());
"""

FINISH = "{ k.out[id] = a + 3 * b + 5 * c + 7 * d + u + t + wide % 1000003 + u32(real); return; }"

INDICES = [
    "id", "id + u % 64", "id * 2", "id * 3 + 1", "k.items - id", "u8(id + 250)", "int(id) + int(t % 9)", "id ^ t % 64",
    "id / k.small[2]", "id % k.small[2]", "id >> 5", "id & 31", "least(id + 5, k.items - 1)", "id > 0 ? id - 1 : 0",
    "u32(id - 20) >> 18", "(id - 7) % (input_size / 2)", "short(id + 32760) + 32768 >> 2", "y * 17", "a % 9999",
]  # fmt: skip


@dataclass(frozen=True)
class Place:
    """What may be written at some point of a kernel."""

    depth: int = 0
    together: bool = True  # All work-items that have not returned get here.
    in_loop: bool = False
    mask: str = "mask"  # The lanes of the sub-group that get here.


class Kernel:
    """One seed's kernel. Its kind decides which operations between work-items it has."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.name = f"seed_{seed}"
        self.kind = [
            "barriers",
            "shuffles",
            "range",
            "barriers",
            "stray barriers",
            "shuffles",
        ][seed % 6]
        self.returns = self.random.random() < 0.5
        self.names = 0

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def uniform(self) -> str:
        shared = ["group", "k.in[group % 99]"] if self.kind != "range" else []
        return self.pick(
            "u",
            "t",
            "k.small[2]",
            "(u + t)",
            "k.in[u % 99]",
            f"{self.random.randrange(40)}U",
            *shared,
        )

    def value(self, depth: int = 2) -> str:
        if depth == 0:
            index = self.random.choice(INDICES)
            return self.pick(
                "a",
                "b",
                "c",
                "d",
                "x",
                "me",
                "*cursor",
                self.uniform(),
                f"k.in[{index}]",
                f"k.in[{index}]",
            )
        p, q = self.value(depth - 1), self.value(self.random.randrange(depth))
        return self.pick(
            f"({p} + {q})", f"({p} - {q})", f"({p} * {q})", f"({p} ^ {q})", f"({p} >> {q} % 32)", f"least({p}, {q})",
            f"({p} / ({q} | 1))", f"u32(int({p}) % int({q} % 100 + 2))", f"({p} % 3 ? {q} : a)", p, p, p,
        )  # fmt: skip

    def condition(self, uniform: bool) -> str:
        if uniform:
            return f"{self.uniform()} % {self.random.randrange(2, 5)} != 0"
        return self.pick(
            f"{self.value(1)} % 3 == 0", f"{self.value(1)} % 2", f"me < {self.uniform()} % 50", "me == 0", "y % 2",
            f"(x % 5 < 2 && {self.value(0)} % 2)", f"(b % 7 == 0 || {self.value(0)} % 3 == 0)",
        )  # fmt: skip

    def simple(self, place: Place) -> str:
        v, e, i = (
            self.pick("a", "b", "c", "d"),
            self.value(),
            self.pick(self.value(0), self.uniform()),
        )
        cell = self.pick(
            "k.items + id",
            "3 * k.items - 1 - id",
            "3 * k.items + id * 2",
            "5 * k.items + id * 3 + 1",
        )
        choices = [f"{v} += {e};"] * 5 + [
            f"{v} = {e};",
            f"k.out[{cell}] += {e};",
            f"k.out[{cell}] ^= {v};",
        ] * 2
        choices += [
            f"words[{i} % 8] += {e}; {v} += words[{self.value(0)} % 8];",
            f"chars[{i} % 20] ^= {e}; {v} += chars[t % 20];",
            f"pairs[{i} % 3] = {{{e}, u8({v}), real}}; {v} += pairs[u % 3].key + pairs[a % 3].tag;",
            f"{{ u32 own[6] = {{a, b, c, d}}; own[{i} % 6] = {e}; {v} += own[{self.value(0)} % 6]; }}",
            f"wide = wide * 3 + wide / ({e} | 1ULL);",
            f"real = real / 2 + float({e} % 100);",
            f"k.bytes[id] += {e};",
            f"{{ const u32* p = k.in + ({self.random.choice(INDICES)}); a += p[0]; b ^= p[1]; c -= p[2]; }}",
            f"{{ u32* p = k.out + 5 * k.items + id * 3; p[0] += a; p[1] ^= b; {self.pick('', f'p[2] += {v};')} }}",
            f"{{ const u8* p = (const u8*)k.in + id * {self.pick('2', '4', '7', 'u % 9')}; {v} += p[0] * p[1]; }}",
            f"cursor = k.in + (cursor - k.in + {self.uniform()} % 8) % input_size;",
            f"if (id >= 3) {v} += k.in[id - 3];",
            f"{v} += {self.pick(f'stir({e}, {v})', f'digits({e})')};",
            f"add(k.counters + 2 + {i} % (counter_count - 2), {e});",
            "add(k.counters + 1, __atomic_fetch_add(k.counters, 1, __ATOMIC_RELAXED));",
        ]
        if place.together:
            choices += [f"{self.pick('u', 't')} += {self.uniform()};"] * 3
        return self.random.choice(choices)

    def exchange(self, place: Place) -> str:
        v = self.pick("a", "b", "c", "d")
        lane = self.pick("me + 1", "me ^ 5", self.uniform(), self.value(0))
        if self.kind == "shuffles" and (not place.together or self.random.random() < 0.7):
            return self.pick(
                f"{v} += __sheaf_shuffle({place.mask}, {self.value(1)}, ({lane}) % 32);",
                f"{v} ^= __sheaf_ballot({place.mask}, {self.condition(False)});",
            )
        if self.kind == "barriers" and place.together and self.random.random() < 0.4:
            few = self.pick(
                "x == 0",
                "me == 0",
                "x < u % 40",
                "2 * x + 1 <= t",
                "int(x) < int(u % 50) - 9",
                "x > t % 9",
            )
            step = f"if ({few}) k.out[k.items + id] += {self.value(1)};"
            return f"__sheaf_group_barrier(); {step} __sheaf_group_barrier();"
        if self.kind == "range" or not (place.together or self.kind == "stray barriers"):
            return self.simple(place)
        return (
            f"tile[phase * 1024 + me] = {self.value(1)}; __sheaf_group_barrier(); "
            f"{v} += tile[phase * 1024 + ({lane}) % size]; phase ^= 1;"
        )

    def branch(self, place: Place, uniform: bool) -> str:
        inner = replace(place, depth=place.depth + 1, together=place.together and uniform)
        condition, before, other = self.condition(uniform), "", inner
        if self.kind == "shuffles" and not uniform:
            vote, mask = self.fresh("vote"), self.fresh("mask")
            before = f"const bool {vote} = {condition}; const u32 {mask} = __sheaf_ballot({place.mask}, {vote}); "
            condition, inner, other = (
                vote,
                replace(inner, mask=mask),
                replace(inner, mask=f"({place.mask} & ~{mask})"),
            )
        otherwise = f" else {self.block(other)}" if self.random.random() < 0.5 else ""
        return f"{{ {before}if ({condition}) {self.block(inner)}{otherwise} }}"

    def loop(self, place: Place, uniform: bool) -> str:
        i, end = self.fresh("i"), self.fresh("end")
        inner = replace(
            place,
            depth=place.depth + 1,
            together=place.together and uniform,
            in_loop=not uniform,
        )
        start, step = ("0", "1") if uniform or self.random.random() < 0.5 else ("me", "size")
        bound = f"{self.uniform() if uniform else self.value(1)} % {'5' if start == '0' else '(3 * size)'}"
        test, before = f"{i} < {end}", ""
        if self.kind == "shuffles" and not uniform:
            inner = replace(inner, mask=self.fresh("mask"))
            before = f", {inner.mask} = {place.mask}"
            test = f"{inner.mask} = __sheaf_ballot({inner.mask}, {test}), {test}"
        leave = f"if ({self.condition(True)}) break; " if uniform and self.random.random() < 0.3 else ""
        body = f"{{ d += k.in[{i} + x]; {self.block(inner)} {leave}{self.block(inner)} }}"
        return f"for (u32 {i} = {start}, {end} = {bound}{before}; {test}; {i} += {step}) {body}"

    def tangle(self, place: Place) -> str:
        """A loop with two ways in, or a switch."""
        inner = replace(place, together=False)
        one, two, three = (self.simple(inner) for _ in range(3))
        if self.random.random() < 0.5:
            return f"switch ({self.value(1)} % 5) {{ case 0: {one} case 1: {two} break; case 3: {three} }}"
        top, middle = self.fresh("top"), self.fresh("middle")
        return (
            f"spins = 0; if ({self.condition(False)}) goto {middle}; {top}: {one} {middle}: {two} "
            f"if (++spins < {self.value(0)} % 4) goto {top};"
        )

    def statement(self, place: Place) -> str:
        roll, uniform = self.random.random(), self.random.random() < 0.45
        if place.depth < 3 and roll < 0.36 - 0.08 * place.depth:
            return self.branch(place, uniform) if self.random.random() < 0.55 else self.loop(place, uniform)
        if roll > 0.75:
            return self.exchange(place)
        if roll > 0.72:
            return self.tangle(place)
        if roll > 0.67 and self.returns:
            return f"if ({self.condition(False)} && {self.value(0)} % 2) {FINISH}"
        if roll > 0.55 and place.in_loop and self.kind != "shuffles":
            return f"if ({self.condition(uniform)}) {self.pick('break', 'continue')};"
        return self.simple(place)

    def block(self, place: Place) -> str:
        count = self.random.randint(1, 2) if place.depth else self.random.randint(5, 8)
        return "{\n" + "".join("  " * (place.depth + 1) + self.statement(place) + "\n" for _ in range(count)) + "}"

    def source(self) -> str:
        free = self.kind == "range"
        clear = "" if free else "  tile[me] = tile[1024 + me] = me;\n  __sheaf_group_barrier();\n"
        macro = "RANGE_KERNEL" if free else "GROUP_KERNEL"
        return f"// {self.kind}\n{macro}({self.name}, Data) {{{START}{clear}{self.block(Place())}\n{FINISH}\n}}\n"


def main() -> None:
    output, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    kernels = [Kernel(seed) for seed in range(first, first + count)]
    table = ", ".join(f"{{&{kernel.name}, {str(kernel.kind == 'range').lower()}}}" for kernel in kernels)
    parts = [PRELUDE, *(kernel.source() for kernel in kernels)]
    output.write_text(
        "\n".join(
            [
                *parts,
                f"const std::vector<Generated> generated_kernels = {{{table}}};\n}}\n",
            ]
        )
    )


if __name__ == "__main__":
    main()
