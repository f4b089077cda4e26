import pytest

pytest_plugins = ["suite_fixtures"]


@pytest.fixture
def use(monkeypatch, tmp_path_factory):
    """From now on, `Daemon` and `program` take each program from the folder that is given here."""

    def use(ecsd, ecsctl):
        folder = tmp_path_factory.mktemp("bin")
        (folder / "ecsd").symlink_to(ecsd / "ecsd")
        (folder / "ecsctl").symlink_to(ecsctl / "ecsctl")
        monkeypatch.setenv("ECSD_BIN_DIR", str(folder))
        return folder

    return use
