"""Random expressions and statements that concern one work-item alone.

Arithmetic is unsigned, a work-item writes only cells of its own, and atomic updates commute.
"""

import random

INDICES = [
    "id", "id + u % 64", "id * 2", "id * 3 + 1", "k.items - id", "u8(id + 250)", "int(id) + int(t % 9)", "id ^ t % 64",
    "id / k.small[2]", "id % k.small[2]", "id >> 5", "id & 31", "least(id + 5, k.items - 1)", "id > 0 ? id - 1 : 0",
    "u32(id - 20) >> 18", "(id - 7) % (input_size / 2)", "short(id + 32760) + 32768 >> 2", "y * 17", "a % 9999",
]  # fmt: skip


class Code:
    def __init__(self, seed: int, kind: str) -> None:
        self.random = random.Random(seed)
        self.kind = kind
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

    def simple(self, together: bool) -> str:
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
            f"{v} += {self.pick(f'stir({e}, {v}, x)', f'digits({e})')};",
            f"add(k.counters + 2 + {i} % (counter_count - 2), {e});",
        ]
        if self.kind != "counts":
            choices.append("add(k.counters + 1, __atomic_fetch_add(k.counters, 1, __ATOMIC_RELAXED));")
        if together:
            choices += [f"{self.pick('u', 't')} += {self.uniform()};"] * 3
        return self.random.choice(choices)

    def tangle(self) -> str:
        """A loop with two ways in, or a switch."""
        one, two, three = (self.simple(False) for _ in range(3))
        if self.random.random() < 0.5:
            return f"switch ({self.value(1)} % 5) {{ case 0: {one} case 1: {two} break; case 3: {three} }}"
        top, middle = self.fresh("top"), self.fresh("middle")
        return (
            f"spins = 0; if ({self.condition(False)}) goto {middle}; {top}: {one} {middle}: {two} "
            f"if (++spins < {self.value(0)} % 4) goto {top};"
        )
