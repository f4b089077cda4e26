"""Follows a page as its reader would, on a terminal, with free ports in place of those shown."""

import contextlib
import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("ECSD_BIN_DIR") or ROOT / "build/release/bin").resolve()

# A block that follows "Save this as `NAME`:" is a file.
BLOCK = re.compile(r"(?ms)(?:Save\s\w+\sas\s`([\w.]+)`:\n\n)?^```(\w*)\n(.*?)^```$", re.IGNORECASE)
# A command, which may go on after a backslash, and then what it prints.
EXCHANGE = re.compile(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)")
# The tests of the packages and of the image cover these.
INSTALLS = re.compile(r"(?m)^(\./dev|docker|sudo|cmake) ")
PORT = re.compile(r"(?<=:)734\d\b")
LEADER = re.compile(r"(--follow 127\.0\.0\.1:)(734\d)\b")
DAEMON_PORT = "7340"
DEFAULT_PORTS = {"ecsd --": DAEMON_PORT, " --serve": "7344", " ui": "7341"}


def masked(text):
    """Without the times, ids, hashes and ports, which differ from run to run."""
    for pattern, mask in (
        (r"[\d-]{10}T[\d:.]+Z", "TIME"),
        (r"\b([0-9a-f]{16}){1,2}\b", "HEX"),
        (r"(127\.0\.0\.1|0\.0\.0\.0):\d+", "ADDRESS"),
        (r'(connection |"connection":)\d+', r"\1N"),
    ):
        text = re.sub(pattern, mask, text)
    return text


class Reader:
    """Works in a copy of the samples."""

    def __init__(self, folder):
        self.folder = shutil.copytree(ROOT / "samples", folder / "desk")
        (self.folder / "samples").symlink_to(ROOT / "samples")
        self.ports = {}
        self.jobs = []
        self.exported = {}

    def follow(self, page):
        """Yields each command of the page, with what the page shows and what it printed."""
        for name, language, text in BLOCK.findall((ROOT / page).read_text(encoding="utf-8")):
            if name:
                (self.folder / name).write_text(text)
            elif language == "sh" and not INSTALLS.search(text):
                assert self.shell(f"set -e\n{text}", subprocess.DEVNULL).wait() == 0, text
            elif language == "console":
                for command, shown in EXCHANGE.findall(text):
                    yield command, shown, self.type(command)

    def type(self, command):
        if command.endswith(" &"):
            return self.start(command.removesuffix(" &"))
        if command == "kill -HUP %1":
            self.jobs[0].send_signal(signal.SIGHUP)
            return ""
        if command.startswith("kill %"):
            assert len(re.findall(r"%\d", command)) == len(self.jobs)
            self.stop_jobs()
            return ""
        screen, terminal = pty.openpty()
        process = self.shell(PORT.sub(lambda port: self.ports[port[0]], command), terminal)
        os.close(terminal)
        printed = b""
        # A terminal that its program has left gives an error, and not an end of file.
        with contextlib.suppress(OSError):
            while piece := os.read(screen, 4096):
                printed += piece
        os.close(screen)
        process.wait()
        return printed.decode().replace("\r", "")

    def start(self, command):
        """A job is ready once it has printed a line, which for a server ends in its address."""
        for words, default in DEFAULT_PORTS.items():
            if words in command and "--listen" not in command:
                command += f" --listen 127.0.0.1:{default}"
        command = LEADER.sub(lambda leader: leader[1] + self.ports[leader[2]], command)
        on_loopback = PORT.sub("0", command).replace("0.0.0.0", "127.0.0.1")
        job = self.shell(f"exec env {on_loopback}", subprocess.PIPE)
        self.jobs.append(job)
        line = job.stdout.readline().decode()
        if shown := PORT.search(command):
            taken = re.search(r"127\.0\.0\.1:(\d+)", line)
            assert taken, f"{command} printed {line!r}"
            self.ports[shown[0]] = taken[1]
        return line

    def start_demo(self):
        """What `./dev demo` runs, but small and with no page. Takes up its `export` line."""
        demo = ROOT / "client/examples/realm/demo.py"
        words = [sys.executable, demo, BIN, "--page", self.folder, "--scale", 0.02]
        job = self.shell(f"exec {shlex.join(map(str, words))}", subprocess.PIPE)
        self.jobs.append(job)
        line = next(line for line in job.stdout if b" export " in line)
        self.exported = dict(re.findall(r"(ECSD_\w+)=(\S+)", line.decode()))

    def stop_jobs(self):
        while self.jobs:
            job = self.jobs.pop()
            job.terminate()
            job.communicate()
        self.ports.clear()

    def shell(self, script, output):
        port = self.ports.get(DAEMON_PORT)
        environment = {
            "PATH": f"{BIN}:{Path(sys.executable).parent}:/usr/bin:/bin",
            "HOME": str(Path.home()),
            "LANG": "C.UTF-8",
            "PYTHONPATH": str(ROOT / "client/python"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "ECSD_SERVER": f"127.0.0.1:{port}" if port else "unix:no-daemon",
        }
        return subprocess.Popen(
            ["bash", "-c", script],
            cwd=self.folder,
            env=environment | self.exported,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
