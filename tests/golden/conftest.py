import pytest

from recordings import RECORDINGS

pytest_plugins = ["suite_fixtures"]


@pytest.fixture(params=RECORDINGS, ids=lambda folder: folder.name)
def recording(request):
    return request.param
