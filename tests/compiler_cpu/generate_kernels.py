"""Writes random kernels, and their models, for the differential test: generate_kernels.py FOLDER FIRST_SEED COUNT.

FOLDER gets generated.cpp and generated.hip, which are for sheaf++, and models.cpp, which is for any compiler.
"""

import sys
from pathlib import Path

from kernel_tree import Snippets
from random_kernel import Kernel

HEAD = '#include "compiler_cpu/generated.hpp"\n\nnamespace sheaf::test::MODE {\n'


def definition(kernel: Kernel) -> str:
    body = f"{{\nSHEAF_KERNEL_VARIABLES\n{kernel.tree.source()}}}\n"
    if kernel.is_hip:
        return (
            f"__global__ void {kernel.name}(Data k) {body}"
            + f"const Entry add_{kernel.name}({kernel.seed}, MODE_NAME, {kernel.name});\n"
        )
    macro = f"SHEAF_TEST_KERNEL({kernel.name}, Data, {str(kernel.kind == 'range').lower()}, {kernel.width})"
    return f"{macro} {body}const Entry add_{kernel.name}({kernel.seed}, MODE_NAME, {kernel.name});\n"


def model(kernel: Kernel) -> str:
    snippets = Snippets()
    tree = kernel.tree.model(snippets)
    cases = "".join(f"case {number}: {{ {text} }} break;\n" for number, text in enumerate(snippets.texts))
    item = f"struct {kernel.name} : Item {{\nusing Item::Item;\nbool run(int n) override {{\nswitch (n) {{\n{cases}}}\nreturn false;\n}}\n}};\n"
    traits = f'"{kernel.kind}", {kernel.width}, make_item<{kernel.name}>, "{tree}"'
    return f"{item}const Model::Entry add_{kernel.name}({kernel.seed}, {{{traits}}});\n"


def main() -> None:
    folder, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    kernels = [Kernel(seed) for seed in range(first, first + count)]
    for name, is_hip in (("generated.cpp", False), ("generated.hip", True)):
        parts = [f"// {kernel.kind}\n{definition(kernel)}" for kernel in kernels if kernel.is_hip == is_hip]
        (folder / name).write_text("\n".join([HEAD, *parts, "}\n"]))
    head = '#include "compiler_cpu/model.hpp"\n\nnamespace sheaf::test::model {\nnamespace {\n'
    (folder / "models.cpp").write_text("\n".join([head, *map(model, kernels), "}\n}\n"]))


if __name__ == "__main__":
    main()
