"""Compares what a driver answers with what a scenario expects."""

import re

# Below these keys, a result may hold nothing that the scenario leaves out.
EXACT = {"rows", "groups", "elements"}


class Variables:
    def __init__(self):
        self._values = {}

    def fill(self, given):
        if isinstance(given, dict):
            return {key: self.fill(value) for key, value in given.items()}
        if isinstance(given, list):
            return [self.fill(each) for each in given]
        return self._values[given] if _is_variable(given) else given

    def match(self, expected, actual, *, exact=False):
        if isinstance(expected, dict):
            return (
                isinstance(actual, dict)
                and (
                    expected.keys() == actual.keys() if exact else expected.keys() <= actual.keys()
                )
                and all(
                    self.match(value, actual[key], exact=exact or key in EXACT)
                    for key, value in expected.items()
                )
            )
        if isinstance(expected, list):
            return (
                isinstance(actual, list)
                and len(expected) == len(actual)
                and all(
                    self.match(*pair, exact=exact) for pair in zip(expected, actual, strict=True)
                )
            )
        if _is_variable(expected):
            return actual is not None and self._values.setdefault(expected, actual) == actual
        if isinstance(expected, bool) or isinstance(actual, bool):
            return expected is actual
        return _as_number(expected) == _as_number(actual)


def _is_variable(value):
    return isinstance(value, str) and re.fullmatch(r"\$\w+", value)


def _as_number(value):
    return int(value) if isinstance(value, str) and re.fullmatch(r"-?\d+", value) else value


def entity_order(row):
    return [int(part) for part in row["entity"].split("v")]


class WatchCopy:
    """What a watch has said. An update that does not fit it fails the scenario."""

    def __init__(self):
        self._rows = {}
        self._report = {"resets": 0, "left": []}

    def apply(self, update):
        if update["reset"]:
            self._rows.clear()
            self._report["resets"] += 1
        for gone in update["removed"]:
            assert self._rows.pop(gone["entity"], None), f"{gone} was not there"
            self._report["left"].append(gone)
        for row in update["added"]:
            assert row["entity"] not in self._rows, f"{row} was there already"
            self._rows[row["entity"]] = row
        for row in update["changed"]:
            assert row["entity"] in self._rows, f"{row} was not there"
            merged = self._rows[row["entity"]] | row
            self._rows[row["entity"]] = {k: v for k, v in merged.items() if v is not None}
        self._report |= {"position": update["position"], "ranking": update.get("ranking")}

    def shown(self):
        return {"rows": sorted(self._rows.values(), key=entity_order)}

    def take_report(self):
        report, self._report = self._report, {"resets": 0, "left": []}
        return report | {"left": sorted(report["left"], key=entity_order)}
