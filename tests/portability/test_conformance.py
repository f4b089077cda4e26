import pytest

import conformance

# TLS changes only how bytes move, so it needs only the scenarios that interrupt them.
PLAYS = [(scenario, "") for scenario in conformance.SCENARIOS] + [
    (scenario, "tls:") for scenario in conformance.SCENARIOS if scenario.name.startswith("retries")
]


@pytest.fixture(scope="module")
def driver(system):
    with conformance.Driver(system.command("driver"), env=system.environment) as driver:
        yield driver


@pytest.mark.parametrize(("scenario", "scheme"), PLAYS, ids=str)
def test_the_client_conforms(scenario, scheme, driver):
    conformance.play(scenario, driver, scheme)
