"""docker/compose.yaml, with each service run as a stage of the Dockerfile."""

import secrets
import urllib.error
import urllib.request

import pytest
import yaml

from dockerfile import ROOT, STAGES

COMPOSE = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())
SERVICES = COMPOSE["services"]


@pytest.mark.parametrize("name", SERVICES)
def test_a_service_is_confined_and_has_no_token_of_its_own(name):
    service = SERVICES[name]
    build = service["build"]
    stage = STAGES[build["target"]]
    assert (ROOT / "docker" / build["context"]).resolve() == ROOT
    assert build["dockerfile"] == "docker/Dockerfile"
    assert service.get("ports", []) == [f"127.0.0.1:{port}:{port}" for port in stage.ports]
    mounts = [volume.split(":") for volume in service.get("volumes", [])]
    assert [place for source, place in mounts if source in COMPOSE["volumes"]] == stage.volumes
    assert service["environment"]["ECSD_TOKEN"].startswith("${ECSD_TOKEN:?")
    assert (stage.user, service["read_only"], service["cap_drop"]) == ("7340:7340", True, ["ALL"])
    if name != "ecsd":
        assert service["depends_on"] == {"ecsd": {"condition": "service_healthy"}}


def test_the_inspector_shows_the_trails_to_those_with_the_token(create):
    token = secrets.token_hex(16)
    # What stands for each service's name and port.
    addresses = {}

    def prepare(name):
        service = SERVICES[name]
        variables = service["environment"] | {"ECSD_TOKEN": token}
        if name != "ecsd":
            variables["ECSD_SERVER"] = addresses[variables["ECSD_SERVER"]]
        return create(service["build"]["target"]), service.get("command", []), variables

    daemon, arguments, variables = prepare("ecsd")
    port = daemon.serve(*arguments, **variables)
    addresses[f"ecsd:{daemon.stage.ports[0]}"] = f"127.0.0.1:{port}"
    assert daemon.is_healthy()

    trails, arguments, variables = prepare("trails")
    trails.start(*arguments, **variables)
    assert trails.first_line().startswith("moving ")

    inspector, arguments, variables = prepare("inspector")
    assert f"0.0.0.0:{inspector.stage.ports[0]}" in inspector.stage.entry_point
    port = inspector.serve(*arguments, **variables)
    url = f"http://127.0.0.1:{port}/api/rows?with=TrailList&offset=0&limit=1"
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="401"):
        browser.open(url, timeout=60)
    browser.addheaders = [("Authorization", f"Bearer {token}")]
    assert b"TrailList" in browser.open(url, timeout=60).read()

    assert [container.stop() for container in (trails, inspector, daemon)] == [0, 0, 0]
