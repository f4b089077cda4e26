import hashlib
import re
import shutil
import ssl
import struct

import pytest

from daemons import ROOT
from probe import connect
from systems import WINDOWS_PREFIX, build, run
from tls_daemon import serve_with_tls

ROOT_STORE = r"HKCU\Software\Microsoft\SystemCertificates\Root\Certificates"
# Lists of one extended key usage, in DER.
FOR_SERVERS = bytes.fromhex("300a06082b06010505070301")
FOR_CODE = bytes.fromhex("300a06082b06010505070303")


def test_the_clients_own_tests_pass(windows, serve, tmp_path):
    """windows/test_runner.cpp asks for the daemons."""
    report = tmp_path / "report"
    daemons = {}
    with windows.start("client_tests", "--out", windows.path(report)) as tests:
        for line in tests.stdout:
            match line.rstrip("\n").split("\t"):
                case "start", schema, *flags:
                    daemon = serve(*flags)
                    if schema:
                        daemon.ctl("define", ROOT / schema)
                    daemons[daemon.address] = daemon
                    print(daemon.address, file=tests.stdin)
                case "stop", address:
                    daemons.pop(address).stop()
    assert tests.returncode == 0, report.read_text()
    assert "All tests passed" in report.read_text()


def test_the_readmes_program_builds_as_the_manual_says(windows, serve, tmp_path):
    blocks = ("README.md", "cpp", "main.cpp"), ("docs/guides/cmake.md", "cmake", "CMakeLists.txt")
    for page, language, name in blocks:
        text = (ROOT / page).read_text()
        (tmp_path / name).write_text(text.split(f"```{language}\n")[1].split("```")[0])
    schema = shutil.copy(ROOT / "samples/game.fbs", tmp_path)
    tree = build("windows", tmp_path, tmp_path / "build", f"-Decsd_ROOT={WINDOWS_PREFIX}")

    daemon = serve()
    daemon.ctl("define", schema)
    run("wine", tree / "game.exe", env=windows.environment | {"ECSD_SERVER": daemon.address})
    assert daemon.ctl("query", "--count", "--where", "Position.z == 2") == "100000\n"


@pytest.mark.usefixtures("windows")
def test_every_public_header_may_follow_windows_h():
    include = WINDOWS_PREFIX / "include"
    headers = sorted(include.rglob("*.hpp"))
    standard = {
        name for file in headers for name in re.findall(r"#include <(\w+)>", file.read_text())
    }
    # GCC's own headers remove min and max. Other libraries' leave them.
    lines = [f"#include <{name}>" for name in ["windows.h", *sorted(standard)]]
    lines += ["#define min(a, b) a macro", "#define max(a, b) a macro"]
    lines += [f'#include "{file}"' for file in headers]
    compiler = "x86_64-w64-mingw32-g++-posix", "-std=c++20", "-fsyntax-only", f"-I{include}"
    run(*compiler, "-Wall", "-Wconversion", "-Werror", "-xc++", "-", input="\n".join(lines))


@pytest.mark.parametrize(
    ("uses", "is_trusted"),
    [(None, True), (FOR_SERVERS, True), (FOR_CODE, False)],
    ids=["any", "servers", "code"],
)
def test_authorities_come_from_the_systems_store(windows, serve, tmp_path, uses, is_trusted):
    daemon, certificate = serve_with_tls(serve, tmp_path)
    der = ssl.PEM_cert_to_DER_cert(certificate.read_text())
    thumbprint = hashlib.sha1(der).digest()
    # The registry holds a certificate as a list of numbered properties.
    properties = {3: thumbprint, 9: uses, 32: der}
    blob = b"".join(
        struct.pack("<III", number, 1, len(value)) + value
        for number, value in properties.items()
        if value
    )
    key = rf"{ROOT_STORE}\{thumbprint.hex().upper()}"
    run("wine", "reg", "add", key, "/v", "Blob", "/t", "REG_BINARY", "/d", blob.hex())
    try:
        answer = connect(windows, daemon.address)
    finally:
        run("wine", "reg", "delete", key, "/f")
    assert ("connected" if is_trusted else "not from a trusted authority") in answer
