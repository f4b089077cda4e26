import json
import re
import shutil
from pathlib import Path

import pytest

from programs import ROOT, Programs, files_under, json_lines, run

FOR_PROGRAMS = ["spdlog", "CLI11", "nlohmann_json", "Catch2"]
FOR_CLIENT_SOURCE = ["fmt", "FlatBuffers"]
FOR_CLIENT = ["OpenSSL", "Threads"]
NEWER_LIBRARIES = ROOT / "build/conda/libraries"
# What the compiler itself puts into any object file.
COMPILERS_OWN = re.compile(r"DW\.ref\.|__clang_call_terminate|operator (new|delete)")
# nm cannot demangle every name. These begin with the outermost scope of one that it leaves.
MANGLED_OURS_OR_STANDARD = re.compile(r"_Z(GV|T[ISV])?Z*N?[KOR]*(St|\d+(ecsd(?!4wire)|__))")


def configure(source, tree, *flags, absent):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON" for package in absent]
    run("cmake", "-G", "Ninja", "-S", source, "-B", tree, *flags, *hidden)


def build_consumer(folder, *flags, absent):
    source = shutil.copytree(Path(__file__).parent / "consumer", folder / "source")
    tree = folder / "build"
    configure(source, tree, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *flags, absent=absent)
    run("cmake", "--build", tree)
    assert run(tree / "pool") == "stale 2\n"
    return tree


def check_healer(tree, prefix):
    programs = Programs(prefix)
    with programs.serving("--memory") as daemon:
        programs.ecsctl(daemon, "define", prefix / "share/ecsd/samples/game.fbs")
        programs.ecsctl(daemon, "spawn", "--name", "hero", 'Health={"hp":3,"max":9}')
        assert run(tree / "heal", ECSD_SERVER=daemon.address) == "3\n"
        [hero] = json_lines(programs.ecsctl(daemon, "get", "hero"))
        assert hero["components"]["game.Health"]["hp"] == 9


def is_ours_or_standard(symbol):
    """Whether a game could define it only by using our headers or the standard library's."""
    if symbol.startswith("_Z"):
        return bool(MANGLED_OURS_OR_STANDARD.match(symbol))
    scopes = set(re.findall(r"(?<![\w:])(\w+)::", symbol))
    if any(not re.fullmatch(r"ecsd(_\w+)?|std|__\w+", scope) for scope in scopes):
        return False
    is_scoped = bool(scopes) or symbol.startswith("typeinfo") or COMPILERS_OWN.match(symbol)
    return is_scoped and "ecsd::wire::" not in symbol


def check_symbols(folder):
    archives = sorted(folder.rglob("libecsd*.a"))
    listing = run("nm", "--defined-only", "--extern-only", "--demangle", *archives)
    symbols = re.findall(r"^[0-9a-f]+ \w (.*)", listing, re.MULTILINE)
    assert any(symbol.startswith("ecsd::connect(") for symbol in symbols)
    assert [symbol for symbol in symbols if not is_ours_or_standard(symbol)] == []


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """A repository of the checkout as it is now, committed or not."""
    repository = tmp_path_factory.mktemp("git") / "ecsd.git"
    plain = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_DIR": str(repository)}
    run("git", "init", "--bare", "--initial-branch=main", **plain)
    git = "git", "--work-tree=.", "-c", "user.name=test", "-c", "user.email=test@localhost"
    run(*git, "add", "--all", cwd=ROOT, **plain)
    run(*git, "commit", "--message=All", cwd=ROOT, **plain)
    return repository.as_uri()


def test_find_package_gives_the_client_for_openssl_alone(prefix, tmp_path):
    absent = FOR_PROGRAMS + FOR_CLIENT_SOURCE
    check_healer(build_consumer(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", absent=absent), prefix)


def test_the_installed_library_defines_nothing_that_a_game_might(prefix):
    check_symbols(prefix)


def test_a_game_can_have_its_own_asio_flatbuffers_and_fmt(prefix, tmp_path):
    """With conda-forge's releases where `./dev setup` has fetched them, and else the system's."""
    source = shutil.copytree(Path(__file__).parent / "rival", tmp_path / "source")
    schema = shutil.copy(ROOT / "samples/game.fbs", source)
    tree = tmp_path / "build"
    configure(source, tree, f"-DCMAKE_PREFIX_PATH={prefix};{NEWER_LIBRARIES}", absent=FOR_PROGRAMS)
    run("cmake", "--build", tree)

    programs = Programs(prefix)
    with programs.serving("--memory") as daemon:
        programs.ecsctl(daemon, "define", schema)
        assert run(tree / "rival", ECSD_SERVER=daemon.address) == "true true 9\n"


def test_the_readmes_program_builds_as_the_manual_says(prefix, tmp_path):
    blocks = ("README.md", "cpp", "main.cpp"), ("docs/guides/cmake.md", "cmake", "CMakeLists.txt")
    for page, language, name in blocks:
        text = (ROOT / page).read_text()
        (tmp_path / name).write_text(text.split(f"```{language}\n")[1].split("```")[0])
    schema = shutil.copy(ROOT / "samples/game.fbs", tmp_path)
    configure(tmp_path, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}", absent=FOR_PROGRAMS)
    run("cmake", "--build", tmp_path / "build")

    programs = Programs(prefix)
    with programs.serving("--memory") as daemon:
        programs.ecsctl(daemon, "define", schema)
        run(tmp_path / "build/game", ECSD_SERVER=daemon.address)
        moved = programs.ecsctl(daemon, "query", "--count", "--where", "Position.z == 2")
        assert moved == "100000\n"


def test_fetch_content_builds_only_the_client_and_changes_no_setting(prefix, git_url, tmp_path):
    # Each folder as one unit, which is several times quicker.
    unity = "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0"
    tree = build_consumer(tmp_path, f"-DFROM_GIT={git_url}", *unity, absent=FOR_PROGRAMS)
    check_healer(tree, prefix)

    check_symbols(tree)
    assert not re.search("lib(flatbuffers|fmt)", run("ninja", "-C", tree, "-t", "commands", "heal"))

    archives = {path.name for path in tree.rglob("*.a")}
    assert archives == {"libecsd_client.a", "libecsd_schema.a"}
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (tree / "CMakeCache.txt").read_text()
    commands = json.loads((tree / "compile_commands.json").read_text())
    [own] = [entry["command"] for entry in commands if "healer.dir" in entry["command"]]
    flags = {word for word in own.split() if word.startswith(("-W", "-O", "-f", "-D"))}
    assert flags == {"-Dhealer_EXPORTS", "-fPIC"}
    run("cmake", "--install", tree, "--prefix", tmp_path / "installed")
    assert files_under(tmp_path / "installed") == set()


@pytest.mark.parametrize("way", ["find_package", "FetchContent"])
def test_the_collections_need_nothing(way, prefix, git_url, tmp_path):
    origin = f"-DFROM_GIT={git_url}" if way == "FetchContent" else f"-DCMAKE_PREFIX_PATH={prefix}"
    absent = FOR_PROGRAMS + FOR_CLIENT_SOURCE + FOR_CLIENT
    build_consumer(tmp_path, origin, "-DWITH_CLIENT=OFF", absent=absent)


def test_the_programs_need_no_test_library(tmp_path):
    configure(ROOT, tmp_path, "-DECSD_TESTS=OFF", absent=["Catch2"])
    targets = run("ninja", "-C", tmp_path, "-t", "targets", "all")
    for program in "ecsd", "ecsctl", "ecsd_example_trails":
        assert f"\nbin/{program}: " in targets
    assert "\ntests/" not in targets
