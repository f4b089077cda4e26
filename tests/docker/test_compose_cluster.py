"""docker/compose.cluster.yaml, with each service run as a stage of the Dockerfile."""

import contextlib
import json
import secrets
import time

import pytest
import yaml

from dockerfile import ROOT, STAGES
from etcds import PATIENCE, reserve_port, tool

COMPOSE = yaml.safe_load((ROOT / "docker/compose.cluster.yaml").read_text())
SERVICES = COMPOSE["services"]
MEMBERS = [name for name in SERVICES if name != "etcd"]


@pytest.mark.parametrize("name", SERVICES)
def test_a_service_is_confined_and_has_a_volume_of_its_own(name):
    service = SERVICES[name]
    build = service["build"]
    stage = STAGES[build["target"]]
    assert (ROOT / "docker" / build["context"]).resolve() == ROOT
    assert build["dockerfile"] == "docker/Dockerfile"
    assert (stage.user, service["read_only"], service["cap_drop"]) == ("7340:7340", True, ["ALL"])
    assert name in COMPOSE["volumes"]
    assert service["volumes"] == [f"{name}:{place}" for place in stage.volumes]


def test_only_the_members_are_published_and_only_on_loopback():
    published = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert published == [f"127.0.0.1:{port}:7340" for port in (7351, 7352, 7353)]
    for name in MEMBERS:
        assert SERVICES[name]["environment"]["ECSD_TOKEN"].startswith("${ECSD_TOKEN:?")
        assert SERVICES[name]["environment"]["ECSD_ADVERTISE"] == f"{name}:7340"


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_the_members_form_a_cluster_that_outlives_one_of_them(create):
    token = secrets.token_hex(16)
    with contextlib.ExitStack() as cleanup:
        # What stands for each service's name and port.
        addresses = {f"{name}:7340": reserve_port(cleanup) for name in MEMBERS}
        urls = {f"http://etcd:{STAGES['etcd'].ports[0]}": f"http://{reserve_port(cleanup)}"}
        [url] = urls.values()

        etcd = create("etcd")
        assert "etcd-server" in etcd.stage.packages()
        etcd.add_program(tool("etcd"))
        assert etcd.stage.environment["ETCD_LISTEN_CLIENT_URLS"] == "http://0.0.0.0:2379"
        peers = f"http://{reserve_port(cleanup)}"
        etcd.start(
            ETCD_LISTEN_CLIENT_URLS=url,
            ETCD_ADVERTISE_CLIENT_URLS=url,
            ETCD_LISTEN_PEER_URLS=peers,
            ETCD_INITIAL_ADVERTISE_PEER_URLS=peers,
            ETCD_INITIAL_CLUSTER=f"default={peers}",
        )

        members = [create(SERVICES[name]["build"]["target"]) for name in MEMBERS]
        for name, member in zip(MEMBERS, members, strict=True):
            variables = SERVICES[name]["environment"] | {"ECSD_TOKEN": token}
            variables["ECSD_ETCD"] = urls[variables["ECSD_ETCD"]]
            variables["ECSD_ADVERTISE"] = addresses[variables["ECSD_ADVERTISE"]]
            member.serve(**variables, ECSD_LISTEN=variables["ECSD_ADVERTISE"])

        def ctl(*arguments):
            servers = ",".join(addresses.values())
            return members[-1].execute("ecsctl", "--server", servers, *arguments).stdout

        def count_in_sync():
            status = json.loads(ctl("cluster", "--json") or "{}")
            return sum(member["in_sync"] for member in status.get("members", []))

        until(lambda: count_in_sync() == len(members))
        until(lambda: all(member.is_healthy() for member in members))
        handle = ctl("spawn", "--name", "hero").strip()
        assert members[0].stop() == 0
        assert json.loads(ctl("get", "hero"))["entity"] == handle
