"""Three real members on a real etcd."""

import json
import subprocess

from daemons import Daemon, program, until
from etcds import Etcd, reserve_port


class Members:
    """All are in sync when it has been made, and are killed when `cleanup` closes.

    The first listener of each is at `scheme`, and the last is a Unix socket. They advertise
    another, which has TLS if the first has. For TLS, `flags` must give a certificate.
    """

    def __init__(self, cleanup, folder, *flags, scheme="", ctl_flags=()):
        self._ctl_flags = ctl_flags
        self.etcd = Etcd(cleanup, folder)
        self.all = []
        # A directory that has a world founds the cluster at once.
        Daemon(f"unix:{folder}/a.sock", "--data", folder / "a").stop(gently=True)
        for name in "abc":
            advertised = ("tls:" if scheme in ("tls:", "wss:") else "") + reserve_port(cleanup)
            member = Daemon(
                f"unix:{folder}/{name}.sock",
                *("--data", folder / name, "--etcd", self.etcd.urls, "--cluster", "realm", *flags),
                *("--listen", scheme + reserve_port(cleanup), "--listen", advertised),
                *("--advertise", advertised),
            )
            member.advertised = advertised
            cleanup.callback(member.stop)
            self.all.append(member)
        self.mend()

    def run(self, *arguments, on=None):
        """ecsctl, with all the members' addresses or with one's."""
        addresses = on.address if on else ",".join(each.address for each in self.all)
        command = [program("ecsctl"), "--server", addresses, *self._ctl_flags, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def ctl(self, *arguments, on=None):
        finished = self.run(*arguments, on=on)
        assert finished.returncode == 0, finished.stderr
        return finished.stdout

    def mend(self):
        """Starts those that have stopped, and waits until all are in sync."""
        for member in self.all:
            if member.process.poll() is not None:
                member.start()
        until(self._is_whole)

    def _is_whole(self):
        finished = self.run("cluster")
        if finished.returncode != 0:
            return False
        cluster = json.loads(finished.stdout)
        (self.leader,) = [each for each in self.all if each.advertised == cluster["leader"]]
        self.followers = [each for each in self.all if each is not self.leader]
        return sum(each["in_sync"] and each["connected"] for each in cluster["members"]) == 3
