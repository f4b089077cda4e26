"""What the recorder and the tests both need of a cluster."""

import json
import subprocess

import wire
from etcds import tool
from stored_records import framed


def etcdctl(etcd, *arguments):
    command = [tool("etcdctl"), "--endpoints", etcd.urls, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def statistics(member):
    return json.loads(member.ctl("stats"))


def stream_in(schema, frames):
    """The kind and payload of each record that one side of a link has sent."""
    pieces = [body["data"] for kind, body in wire.messages(schema, frames) if "data" in body]
    return list(framed(b"".join(map(bytes, pieces))))
