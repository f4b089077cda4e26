"""Building the client and game/ for another system, and running the result."""

import functools
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from daemons import ROOT

HERE = Path(__file__).parent
TREES = ROOT / "build/portability"
WINDOWS_PREFIX = TREES / "windows-installation"
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("ECSD_")}


def run(*command, **options):
    """The standard output of a command that must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=1200, **options)
    assert done.returncode == 0, f"{command}: status {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


def build(system, source, tree, *flags):
    """Unoptimised, and with each target as one unit."""
    flags += f"--toolchain={HERE / system / 'toolchain.cmake'}", "-DCMAKE_BUILD_TYPE=None"
    flags += "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0"
    run("cmake", "-G", "Ninja", "-S", source, "-B", tree, *flags)
    run("cmake", "--build", tree, "--parallel", str(len(os.sched_getaffinity(0))))
    return tree


@dataclass(frozen=True)
class System:
    tree: Path
    environment: dict
    is_windows: bool = False

    def command(self, name):
        return ["wine", self.tree / f"{name}.exe"] if self.is_windows else [self.tree / name]

    def path(self, path):
        """As a user of that system would write it."""
        return "Z:" + str(path).replace("/", "\\") if self.is_windows else str(path)

    def start(self, name, *arguments, **variables):
        return subprocess.Popen(
            [*self.command(name), *map(str, arguments)],
            env=self.environment | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            bufsize=1,
        )


@functools.cache
def windows():
    library = build("windows", ROOT, TREES / "windows-library", "-DECSD_WERROR=ON")
    run("cmake", "--install", library, "--prefix", WINDOWS_PREFIX)
    tree = build("windows", HERE / "game", TREES / "windows", f"-Decsd_ROOT={WINDOWS_PREFIX}")
    dlls = [ROOT / "build/conda/windows-openssl/Library/bin"]
    for name in "libgcc_s_seh-1.dll", "libstdc++-6.dll", "libwinpthread-1.dll":
        dlls.append(Path(run("x86_64-w64-mingw32-g++-posix", f"-print-file-name={name}")).parent)
    # Wine takes its code page, and reads the names of files, by the locale.
    settings = {"WINEPATH": ";".join(map(str, dlls)), "LC_ALL": "C.UTF-8"}
    return System(tree, ENVIRONMENT | settings, is_windows=True)


@functools.cache
def macos():
    return System(build("macos", HERE / "game", TREES / "macos", "-DECSD_WERROR=ON"), ENVIRONMENT)
