"""Runs clang-tidy, in a way that also checks that every file has the includes that it needs.

Compiling each file by itself takes an hour of processor time, mostly on the same headers and
templates. So this parses each folder as one unit, but tells clang that every file is a submodule.
A submodule sees only the names and macros of what it includes, whatever was parsed before it.
The exception is the body of a function template, which is instantiated at the end of the unit.

Usage: tidy.py CLANG_TIDY TREE SOURCE..., where TREE is a clang unity build without precompiled
headers, and the sources are those of its compile_commands.json.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The headers of these libraries cannot be parsed apart, so including one counts as including all.
# Each comes with the earlier libraries that it uses.
INSEPARABLE: dict[str, list[str]] = {
    "boost": [],
    "catch2": [],
    "spdlog": [],
    "openssl": [],
    "asio": ["openssl"],
}
MODULES = [
    "-w",
    "-fmodules",
    "-fno-implicit-modules",
    "-fno-implicit-module-maps",
    "-Xclang",
    "-fmodules-local-submodule-visibility",
]


def output_of(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, text=True, stderr=subprocess.STDOUT)


def project_files() -> list[Path]:
    names = output_of("git", "ls-files", "--cached", "--others", "--exclude-standard", "*.[ch]pp")
    return [ROOT / name for name in names.splitlines() if (ROOT / name).exists()]


def compile_commands(tree: Path) -> dict[str, list[str]]:
    """By source file, and without the source and the output."""
    commands = {}
    for entry in json.loads((tree / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        commands[entry["file"]] = words[: words.index("-o")]
    return commands


def library_headers(compiler: str, files: list[Path]) -> dict[str, Path]:
    """Those on the compiler's own search path that any of the files includes, by name."""
    report = output_of(compiler, "-xc++", "-E", "-v", os.devnull)
    search_path = re.findall(r"^ (/\S+)$", report, re.M)
    names = {name for file in files for name in re.findall(r"#include <(.*)>", file.read_text())}
    # Asio uses standard headers that we do not.
    names |= {"istream", "ostream"}
    return {
        name: Path(folder, name)
        for name in sorted(names, key=lambda name: ("." in name, name))
        for folder in reversed(search_path)
        if Path(folder, name).is_file()
    }


def write_includes(path: Path, headers: list[Path]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f'#include "{header}"\n' for header in headers))
    return path


def join_inseparable(headers: dict[str, Path], folder: Path) -> list[Path]:
    """Makes one header of each such library, and leads to it from stand-ins in the folder."""
    shutil.rmtree(folder, ignore_errors=True)
    for library, used in INSEPARABLE.items():
        names = [name for name in headers if re.match(rf"{library}[/.]", name)]
        parts = [headers[name] for name in used] + [headers.pop(name) for name in names]
        headers[library] = write_includes(folder / f"whole_{library}.hpp", parts)
        for name in names:
            write_includes(folder / name, [headers[library]])
    return list(headers.values())


def write_module_map(path: Path, module: str, files: list[Path]) -> Path:
    submodules = "".join(f'  module "{file}" {{ header "{file}" export * }}\n' for file in files)
    path.write_text(f"module {module} {{\n{submodules}}}\n")
    return path


def write_prelude(unit: Path) -> Path:
    """Opens the unit's unnamed namespaces, or only the first file to open one could look in it."""
    sources = re.findall(r'#include "(.*)"', unit.read_text())
    text = "".join(Path(source).read_text() for source in sources)
    prelude = unit.with_suffix(".prelude")
    prelude.write_text("\n".join(re.findall(r"^namespace .*\{$|^\}  // namespace", text, re.M)))
    return prelude


def compile_libraries(tree: Path, commands: list[list[str]], files: list[Path]) -> list[str]:
    """Parses other libraries' headers once, and returns the flags that use the result."""
    compiler = commands[0][0]
    settings = {word for words in commands for word in words if word.startswith(("-D", "-std="))}
    stand_ins = tree / "stand_ins"
    headers = join_inseparable(library_headers(compiler, files), stand_ins)
    module_map = write_module_map(tree / "libraries.modulemap", "libraries [system]", headers)
    compiled = tree / "libraries.pcm"
    emit = ["-fmodule-name=libraries", "-Xclang", "-emit-module", "-xc++", "-c", str(module_map)]
    subprocess.run([compiler, *MODULES, *sorted(settings), *emit, "-o", compiled], check=True)
    return [f"-fmodule-map-file={module_map}", f"-fmodule-file={compiled}", f"-I{stand_ins}"]


def main(tidy: str, tree: Path, sources: list[str]) -> int:
    files = project_files()
    commands = compile_commands(tree)
    own = files + sorted(tree.rglob("*_generated.h"))
    modules = [
        *MODULES,
        *compile_libraries(tree, list(commands.values()), files),
        f"-fmodule-map-file={write_module_map(tree / 'ecsd.modulemap', 'ecsd', own)}",
        "-fmodule-name=ecsd",
    ]

    def is_clean(source: str) -> bool:
        flags = [*commands[source][1:], "-ferror-limit=0"]
        # Any other source is compiled alone, which shows what it lacks.
        if "/Unity/" in source:
            flags += [*modules, "-include", str(write_prelude(Path(source)))]
        command = [tidy, "--quiet", source, "--", *flags]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            sys.stderr.write(result.stdout + result.stderr)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = list(pool.map(is_clean, sources))
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2]).resolve(), sys.argv[3:]))
