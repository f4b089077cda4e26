import pytest

import conformance


@pytest.mark.parametrize("scheme", ["", "tls:"])
@pytest.mark.parametrize("scenario", conformance.SCENARIOS, ids=str)
def test_the_package_conforms(scenario, scheme, driver):
    conformance.play(scenario, driver, scheme)
