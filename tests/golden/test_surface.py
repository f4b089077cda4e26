from surface import surface


def test_no_public_name_has_gone(recording):
    promised = set((recording / "surface.txt").read_text().splitlines())
    assert sorted(promised - surface(recording / "world")) == []
