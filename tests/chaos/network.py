"""Where the processes of a round run: on loopback, or each in a network namespace of its own."""

import os
import subprocess
import sys

from etcds import reserve_port

CLIENTS = "clients"


def run(*command):
    path = os.environ["PATH"] + ":/usr/sbin:/sbin"
    subprocess.run(command, check=True, env={"PATH": path})


class Loopback:
    def __init__(self, cleanup):
        self._cleanup = cleanup

    def address(self, _host):
        return reserve_port(self._cleanup)

    def under(self, _host):
        return []

    def make_disk(self, folder):
        folder.mkdir()


def is_enclosed():
    return os.getpid() == 1 and "CHAOS_IS_ENCLOSED" in os.environ


def enter_namespaces():
    """Runs this program again as process 1, with a network and mounts that nobody else sees.

    All that it makes or starts there ends with it, even if it is killed.
    """
    if is_enclosed():
        return
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    enclosure = ["unshare", *user, "--net", "--mount", "--pid", "--kill-child", "--mount-proc"]
    os.execvpe("unshare", [*enclosure, *sys.orig_argv], os.environ | {"CHAOS_IS_ENCLOSED": "1"})


class Namespaces:
    """Hosts on one bridge. The clients run beside the bridge, in this process."""

    DISK = "64m"
    NOBODY = "02:00:00:00:00:ff"

    def __init__(self, cleanup, hosts):
        assert is_enclosed()
        self.hosts = [CLIENTS, *hosts]
        self._cleanup = cleanup
        self._ports = iter(range(7000, 8000))
        # `ip netns` keeps its names there.
        run("mount", "-t", "tmpfs", "none", "/run")
        run("ip", "link", "add", "eth0", "address", self._mac(CLIENTS), "type", "bridge")
        for host in hosts:
            run("ip", "netns", "add", host)
            peer = ["peer", "name", "eth0", "address", self._mac(host), "netns", host]
            run("ip", "link", "add", host, "up", "master", "eth0", "type", "veth", *peer)
        for host in self.hosts:
            self._ip(host, "address", "add", f"{self._ip_address(host)}/24", "dev", "eth0")
            self._ip(host, "link", "set", "eth0", "up")
            self._ip(host, "link", "set", "lo", "up")

    def address(self, host):
        return f"{self._ip_address(host)}:{next(self._ports)}"

    def under(self, host):
        return [] if host == CLIENTS else ["nsenter", f"--net=/run/netns/{host}"]

    def make_disk(self, folder):
        folder.mkdir()
        run("mount", "-t", "tmpfs", "-o", f"size={self.DISK}", "none", folder)
        self._cleanup.callback(run, "umount", "--lazy", folder)

    def cut(self, sender, receiver):
        """Packets in this direction vanish, and neither end is told."""
        self._send_to(sender, receiver, self.NOBODY)

    def mend(self, sender, receiver):
        self._send_to(sender, receiver, self._mac(receiver))

    def _send_to(self, sender, receiver, mac):
        neighbour = [self._ip_address(receiver), "lladdr", mac, "dev", "eth0", "nud", "permanent"]
        self._ip(sender, "neighbour", "replace", *neighbour)

    def _ip(self, host, *arguments):
        run(*self.under(host), "ip", *arguments)

    def _ip_address(self, host):
        return f"192.0.2.{self.hosts.index(host) + 1}"

    def _mac(self, host):
        return f"02:00:00:00:00:{self.hosts.index(host) + 1:02x}"
