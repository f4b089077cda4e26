"""Runs a stage of the Dockerfile as plain processes, with its files under a temporary root.

Two things differ from a container: the stage's paths get that root in front, and an address to
listen on gets a free port. Libraries are this system's.
"""

import contextlib
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

from dockerfile import ROOT, STAGES

IS_ROOT = os.geteuid() == 0
PATIENCE_SECONDS = 30
# These act on the base image, whose place this system takes.
BASE_IMAGE_COMMANDS = "apt-get", "rm", "useradd"


def find_pid_namespace():
    """What to put before a command to make it PID 1; nothing where that is not allowed."""
    command = ["unshare", "--pid", "--kill-child"]
    works = IS_ROOT and subprocess.run([*command, "true"], capture_output=True).returncode == 0
    return command if works else []


AS_PID_1 = find_pid_namespace()


class Container:
    def __init__(self, target, root, build_root):
        self.stage, self.root = STAGES[target], root
        self.variables = {}
        self.process = None
        for folder, mode in ("usr/local/bin", 0o755), ("dev/shm", 0o1777), ("run/secrets", 0o755):
            (root / folder).mkdir(parents=True)
            (root / folder).chmod(mode)
        for step in self.stage.steps:
            if step[0] == "COPY":
                self._copy(step[1:], build_root)
            elif step[0] not in BASE_IMAGE_COMMANDS:
                self._run_step(step)

    def _copy(self, words, build_root):
        origin = ROOT
        if words[0] == "--from=build":
            origin, words = build_root, words[1:]
        for source in words[:-1]:
            copied = Path(shutil.copy(origin / source.lstrip("/"), self._moved(words[-1])))
            if origin == ROOT:
                copied.chmod(0o600)  # A checkout's modes may be anything.

    def add_program(self, path):
        """In place of the package that the stage installs it from."""
        Path(shutil.copy(path, self.root / "usr/local/bin")).chmod(0o755)

    def _run_step(self, step):
        line = "\0".join(map(self._moved, step))
        if not IS_ROOT:
            line = re.sub("\0-[og]\0[0-9]+", "", line)
        subprocess.run(line.split("\0"), env=self._environment(), check=True)

    def _moved(self, text):
        text = re.sub(r"(?<=0\.0\.0\.0:)\d+$", "0", text)
        return re.sub(r"^(unix:)?/", lambda start: f"{start[1] or ''}{self.root}/", text)

    def _environment(self):
        variables = self.stage.environment | self.variables
        moved = {name: self._moved(value) for name, value in variables.items()}
        return {"PATH": f"{self.root}/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"} | moved

    def _popen(self, command, wrapper=(), **variables):
        user, group = self.stage.user.split(":")
        as_user = ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups"]
        return subprocess.Popen(
            [*wrapper, *(as_user if IS_ROOT else []), *map(self._moved, command)],
            cwd=self._moved(self.stage.directory),
            env=self._environment() | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def execute(self, *command, stdin="", **variables):
        """As `docker exec`. Unlike the container's variables, those given here stay as they are."""
        with self._popen(command, **variables) as process:
            try:
                output, errors = process.communicate(stdin, timeout=PATIENCE_SECONDS)
            finally:
                process.kill()
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def output_of(self, *command, **keywords):
        done = self.execute(*command, **keywords)
        assert done.returncode == 0, done
        return done.stdout

    def is_healthy(self):
        status = self.execute(*self.stage.health_check).returncode
        assert status in (0, 1), "Docker knows no other status"
        return status == 0

    def start(self, *arguments, **variables):
        self.kill()
        self.variables = variables
        self.process = self._popen([*self.stage.entry_point, *arguments], AS_PID_1)

    def first_line(self):
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        return line

    def serve(self, *arguments, **variables):
        """Starts a server, and gives the port of its first address."""
        self.start(*arguments, **variables)
        return int(re.search(r":(\d+)$", self.first_line())[1])

    def pid(self):
        """Of the process that a container engine would signal."""
        pid = self.process.pid
        return int(Path(f"/proc/{pid}/task/{pid}/children").read_text()) if AS_PID_1 else pid

    def stop(self):
        """As `docker stop`. Gives the exit status, as a shell would."""
        os.kill(self.pid(), signal.SIGTERM)
        status = self.process.wait(PATIENCE_SECONDS)
        return 128 - status if status < 0 else status

    def kill(self):
        if self.process is None:
            return
        with self.process as process, contextlib.suppress(OSError, ValueError):
            if process.poll() is None:
                os.kill(self.pid(), signal.SIGKILL)
        self.process = None

    def restart_afresh(self):
        """Forgets all but the volumes, as a new container of the same image does."""
        self.kill()
        volumes = [Path(self._moved(volume)) for volume in self.stage.volumes]
        for path in list(self.root.rglob("*")):
            is_kept = any(map(path.is_relative_to, [*volumes, self.root / "usr"]))
            if not is_kept and not path.is_dir():
                path.unlink()
