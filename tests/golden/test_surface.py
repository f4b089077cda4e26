from recordings import serving
from surface import surface


def test_no_public_name_has_gone(recording):
    promised = set((recording / "surface.txt").read_text().splitlines())
    with serving(recording / "world") as daemon:
        assert sorted(promised - surface(daemon)) == []
