"""How a member is given etcd's password."""

import subprocess
from pathlib import Path

import pytest

from etcds import Etcd, reserve_port, tool
from served import wait_until

PASSWORD = "open sésame"


def test_the_password_comes_from_a_file_or_a_variable_and_is_never_shown(cleanup, folder, serve):
    etcd = Etcd(cleanup, folder, "--bcrypt-cost=4")
    for words in ["user", "add", f"root:{PASSWORD}"], ["auth", "enable"]:
        command = [tool("etcdctl"), "--endpoints", etcd.urls, "--command-timeout=2m", *words]
        subprocess.run(command, check=True, env={})

    def member(name, *flags, under=()):
        login = ["--etcd", etcd.urls, "--cluster", name, "--etcd-user", "root"]
        return serve(folder / name, *login, "--min-copies", "1", *flags, under=under)

    (folder / "password").write_bytes(f"{PASSWORD}\r\n".encode("utf-8-sig"))
    by_file = member("file", "--etcd-password-file", folder / "password")
    by_variable = member("variable", under=["env", f"ECSD_ETCD_PASSWORD={PASSWORD}"])
    wrong = member("wrong", under=["env", f"ECSD_ETCD_PASSWORD={PASSWORD}!"])

    wait_until(lambda: "invalid user ID or password" in wrong.log())
    for served in by_file, by_variable:
        wait_until(lambda served=served: served.ctl("cluster").returncode == 0)
    for served in by_file, by_variable, wrong:
        variables = Path(f"/proc/{served.process.pid}/environ").read_text()
        assert PASSWORD not in served.log() + served.ctl("stats").stdout + variables


@pytest.mark.parametrize(
    "content", [b"", b"sesame\nsesame", "sesame".encode("utf-16"), b"sesame" * 200]
)
def test_a_file_that_is_no_password_is_refused(cleanup, folder, serve, content):
    (folder / "password").write_bytes(content)
    login = ["--etcd-user", "root", "--etcd-password-file", folder / "password"]
    url = f"http://{reserve_port(cleanup)}"
    refusal = serve(folder / "world", "--etcd", url, "--cluster", "realm", *login).refusal()
    assert "--etcd-password-file: the password must be one line of UTF-8" in refusal
    assert "sesame" not in refusal
