"""Have Intel's GPU compiler build the SPIR-V in some programs: for each of three GPUs, all that it has the means for."""

import argparse
import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# The runtime refuses a kernel that needs what a GPU lacks.
LACKS = {"pvc": "sub-groups of 8", "dg2": "double", "tgllp": "double"}
# Starting the compiler takes longer than most kernels do.
BATCH_SIZE = 64

# From the SPIR-V specification.
HEADER = struct.pack("<II", 0x07230203, 0x00010400)
HEADER_BYTES = 20
ENTRY_POINT, EXECUTION_MODE, CAPABILITY, FUNCTION, FUNCTION_END, DECORATE = 15, 16, 17, 54, 56, 71
FLOAT64, SUBGROUP_SIZE, LINKAGE = 10, 35, 41


@dataclass(frozen=True)
class Module:
    code: bytes
    kernel: str  # Empty in a module of exported functions.
    needs: frozenset[str]
    exports: frozenset[str]
    imports: frozenset[str]


def instructions(data: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    """The operation and the bytes of each instruction of the module at `start`, which ends with its last function."""
    position = start + HEADER_BYTES
    while True:
        operation, words = struct.unpack_from("<HH", data, position)
        if words == 0:
            raise ValueError("a module is cut short")
        yield operation, data[position : position + 4 * words]
        position += 4 * words
        if operation == FUNCTION_END and data[position : position + 4] != struct.pack("<HH", FUNCTION, 5):
            return


def read_module(data: bytes, start: int) -> Module:
    size, kernel, needs = HEADER_BYTES, "", set()
    linked: dict[int, set[str]] = {0: set(), 1: set(), 2: set()}
    for operation, instruction in instructions(data, start):
        size += len(instruction)
        words = struct.unpack(f"<{len(instruction) // 4}I", instruction)
        if operation == CAPABILITY and words[1] == FLOAT64:
            needs.add("double")
        if operation == EXECUTION_MODE and words[2] == SUBGROUP_SIZE:
            needs.add(f"sub-groups of {words[3]}")
        if operation == ENTRY_POINT or (operation == DECORATE and words[2] == LINKAGE):
            name = instruction[12:].split(b"\0")[0].decode()
            if operation == ENTRY_POINT:
                kernel = name
            elif not name.startswith("__spirv_"):
                linked[words[-1]].add(name)
    return Module(data[start : start + size], kernel, frozenset(needs), frozenset(linked[0]), frozenset(linked[1]))


def modules_in(path: Path) -> Iterator[Module]:
    data = path.read_bytes()
    start = data.find(HEADER) if data.startswith(b"\x7fELF") else -1
    while start >= 0:
        if data[start + HEADER_BYTES : start + HEADER_BYTES + 4] == struct.pack("<HH", CAPABILITY, 2):
            yield read_module(data, start)
        start = data.find(HEADER, start + len(HEADER))


def with_imports(kernel: Module, libraries: list[Module]) -> list[Module]:
    parts = [kernel]
    for part in parts:
        parts += [library for library in libraries if library.exports & part.imports and library not in parts]
    return parts


def batches(kernels: list[Module]) -> list[list[Module]]:
    """Kernels that can be linked into one module: their names differ, and they need nothing else."""
    found: list[list[Module]] = []
    for kernel in kernels:
        fits = (each for each in found if len(each) < BATCH_SIZE and all(one.kernel != kernel.kernel for one in each))
        batch = next(fits, None)
        if batch is None:
            found.append([kernel])
        else:
            batch.append(kernel)
    return found


def objection(parts: list[Module], device: str) -> str:
    """Empty if the compiler builds the modules, linked together."""
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{index}.spv" for index in range(len(parts))]
        for name, part in zip(names, parts, strict=True):
            Path(folder, name).write_bytes(part.code)
        link = ["spirv-link", "--create-library", "--allow-partial-linkage", *names, "-o", "all.spv"]
        build = ["ocloc", "compile", "-spirv_input", "-file", "all.spv" if len(parts) > 1 else names[0]]
        build += ["-device", device, "-options", "-ze-opt-greater-than-4GB-buffer-required"]
        for command in (link, build) if len(parts) > 1 else (build,):
            result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
            if result.returncode != 0:
                return f"status {result.returncode}: {(result.stdout + result.stderr).strip()[:600]}"
    return ""


def failures(parts: list[Module], device: str) -> list[str]:
    reason = objection(parts, device)
    if not reason:
        return []
    if len(parts) == 1 or parts[0].imports:
        return [f"{parts[0].kernel} does not build for {device}: {reason}"]
    middle = len(parts) // 2
    return failures(parts[:middle], device) + failures(parts[middle:], device)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", help="programs, libraries and objects, or folders of them")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    files = [file for path in arguments.paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    modules = list(dict.fromkeys(module for file in files if file.is_file() for module in modules_in(file)))
    libraries = [module for module in modules if not module.kernel]
    jobs = []
    everything = [with_imports(module, libraries) for module in modules if module.kernel]
    for device, lacking in LACKS.items():
        programs = [parts for parts in everything if not any(lacking in part.needs for part in parts)]
        print(f"{device}: {len(programs)} kernels; {len(everything) - len(programs)} more need {lacking}")
        jobs += [(parts, device) for parts in programs if parts[0].imports]
        jobs += [(batch, device) for batch in batches([parts[0] for parts in programs if not parts[0].imports])]

    with ThreadPoolExecutor(arguments.jobs) as pool:
        found = [failure for each in pool.map(lambda job: failures(*job), jobs) for failure in each]
    print(*found, f"{len(found)} failures", sep="\n")
    return 1 if found or not jobs else 0


if __name__ == "__main__":
    sys.exit(main())
