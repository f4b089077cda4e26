"""The packages go into a temporary root, and no service manager runs there."""

import re
import shlex
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from programs import BUILD, Programs, files_that_mention_the_checkout, files_under, run, started

UNIT = "usr/lib/systemd/system/ecsd.service"


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return {path.name.split("_")[0]: path for path in folder.glob("*.deb")}


@pytest.fixture
def root(packages, tmp_path):
    run("dpkg-deb", "--raw-extract", packages["ecsd"], tmp_path / "root")
    return tmp_path / "root"


def maintain(root, script, *arguments):
    """Runs a maintainer script as `dpkg --root` does."""
    variables = {"DPKG_ROOT": str(root), "DPKG_MAINTSCRIPT_PACKAGE": "ecsd"}
    run("fakeroot", root / "DEBIAN" / script, *arguments, **variables)


def setting(root, name):
    [value] = re.findall(f"^{name}=(.*)", (root / UNIT).read_text(), re.MULTILINE)
    return value


def test_the_package_holds_the_runtime_and_no_more(root):
    assert {name for name in files_under(root) if not name.startswith("DEBIAN/")} == {
        "etc/default/ecsd",
        "usr/bin/ecsctl",
        "usr/bin/ecsd",
        UNIT,
        "usr/lib/sysusers.d/ecsd.conf",
        "usr/share/bash-completion/completions/ecsctl",
        "usr/share/ecsd/ecsd.fbs",
        "usr/share/ecsd/protocol.fbs",
        "usr/share/zsh/vendor-completions/_ecsctl",
    }
    assert (root / "DEBIAN/conffiles").read_text() == "/etc/default/ecsd\n"
    assert files_that_mention_the_checkout(root) == []


@pytest.mark.parametrize("name", ["ecsd", "ecsctl"])
def test_a_program_is_stripped_and_its_libraries_are_depended_on(name, packages, root):
    program = root / "usr/bin" / name
    assert run("file", program).endswith(", stripped\n")
    dynamic = run("readelf", "--dynamic", program)
    assert "PATH)" not in dynamic
    depends = re.findall(r"[^\s,]+", run("dpkg-deb", "--field", packages["ecsd"], "Depends"))
    libraries = re.findall(r"Shared library: \[(.*)\]", dynamic)
    assert "libc.so.6" in libraries
    found = run("dpkg-query", "--search", *(f"*/{library}" for library in libraries))
    for library in libraries:
        owners = tuple(re.findall(f"^([^:]+):.*/{re.escape(library)}$", found, re.MULTILINE))
        # A library may ask for a longer name that it provides, such as libspdlog1.10-fmt9.
        assert any(package.startswith(owners) for package in depends), library


def test_the_development_package_holds_the_rest(packages, tmp_path):
    assert set(packages) == {"ecsd", "libecsd-dev"}
    run("dpkg-deb", "--extract", packages["libecsd-dev"], tmp_path)
    names = {Path(name).name for name in files_under(tmp_path)}
    assert {"client.hpp", "handle_pool.hpp", "libecsd_client.a", "ecsd-config.cmake"} <= names
    assert not (tmp_path / "usr/bin").exists()
    assert "libssl-dev" in run("dpkg-deb", "--field", packages["libecsd-dev"], "Depends")


def test_systemd_finds_no_fault_in_the_unit(root):
    units = root / Path(UNIT).parent
    (units / "sysinit.target").write_text("[Unit]\nDefaultDependencies=no\n")
    (root / "bin").mkdir()
    shutil.copy("/bin/sh", root / "bin")
    done = subprocess.run(
        ["systemd-analyze", "verify", f"--root={root}", "ecsd.service"],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_daemon_serves_with_the_settings_of_the_unit(root):
    maintain(root, "postinst", "configure")
    settings = setting(root, "Environment")
    variables = {name: f"{root}{path}" for name, path in re.findall(r"(\w+)=(\S+)", settings)}
    (root / "var/lib/ecsd").mkdir(mode=0o700, parents=True)
    programs = Programs(root / "usr")
    with programs.serving(**variables) as daemon:
        programs.ecsctl(daemon, "spawn", ECSD_TOKEN_FILE=str(root / "etc/ecsd/token"))
        with pytest.raises(AssertionError, match="status [13]\n.*token"):
            programs.ecsctl(daemon, "spawn")
        daemon.stop()
    assert "sequence 1 " in programs.ecsd("replay", root / "var/lib/ecsd")


def test_reloading_the_unit_has_the_daemon_look_at_its_certificate(root):
    programs = Programs(root / "usr")
    with programs.serving("--memory") as daemon:
        reload = setting(root, "ExecReload").replace("${MAINPID}", str(daemon.process.pid))
        run(*shlex.split(reload))
        assert any("SIGHUP" in programs.ecsctl(daemon, "log") for _ in range(1000))
        daemon.stop()


def test_the_sandbox_of_the_unit_allows_every_socket_that_the_daemon_opens(root, tmp_path):
    programs = Programs(root / "usr")
    trace = tmp_path / "trace"
    tracer = "strace", "--daemonize", "--follow-forks", "--trace=socket", f"--output={trace}"
    with started(*tracer, programs.bin / "ecsd", "--memory", "--listen=127.0.0.1:0") as (_, line):
        run(programs.bin / "ecsctl", "ping", "--timeout=1m", "--server", line.split()[-1])
    opened = set(re.findall(r"socket\((AF_\w+)", trace.read_text()))
    assert "AF_INET" in opened
    assert opened <= set(setting(root, "RestrictAddressFamilies").split())


def test_the_settings_file_suggests_only_flags_that_exist(root):
    flags = Programs(root / "usr").ecsd("--help")
    variables = re.findall(r"ECSD_(\w+)=", (root / "etc/default/ecsd").read_text())
    assert variables
    for variable in variables:
        assert f"--{variable.lower().replace('_', '-')} " in flags


def test_an_upgrade_keeps_the_token_and_a_purge_keeps_the_world(root):
    token = root / "etc/ecsd/token"
    enabled = root / "etc/systemd/system/multi-user.target.wants/ecsd.service"
    maintain(root, "postinst", "configure")
    assert re.search("^ecsd:.*nologin$", (root / "etc/passwd").read_text(), re.MULTILINE)
    assert stat.S_IMODE(token.stat().st_mode) == 0o640
    assert enabled.is_symlink()
    access = token.with_name("access").stat()
    assert (access.st_mode, access.st_gid) == (token.stat().st_mode, token.stat().st_gid)
    first = token.read_text()
    assert re.fullmatch("[0-9a-f]{64}\n", first)

    maintain(root, "prerm", "upgrade", "0.2.0")
    maintain(root, "postinst", "configure", "1.0.0")
    assert token.read_text() == first

    world = root / "var/lib/ecsd/world"
    world.parent.mkdir(parents=True)
    world.touch()
    maintain(root, "prerm", "remove")
    shutil.rmtree(root / "usr")
    maintain(root, "postrm", "remove")
    maintain(root, "postrm", "purge")
    assert world.exists()
    assert not token.exists()
    assert not enabled.is_symlink()
