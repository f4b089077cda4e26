"""Debian's two packages are installed apart, and each is one component of an installation."""

import shutil
from pathlib import Path

from programs import BUILD, files_under, run


def test_the_development_files_stand_alone_and_share_none_with_the_runtime(tmp_path):
    development, runtime = tmp_path / "development", tmp_path / "runtime"
    for folder in development, runtime:
        run("cmake", "--install", BUILD, "--prefix", folder, "--component", folder.name)
    assert files_under(development) & files_under(runtime) == set()

    # The project refuses to configure unless ecsd_SCHEMA_DIR holds ecsd.fbs.
    source = shutil.copytree(Path(__file__).parent / "consumer", tmp_path / "source")
    tree = tmp_path / "build"
    run("cmake", "-G", "Ninja", "-S", source, "-B", tree, f"-DCMAKE_PREFIX_PATH={development}")
