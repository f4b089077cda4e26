"""Answers one question in process, and prints the mean seconds and a check on the answer."""

import argparse
import time
from collections.abc import Callable

import numpy as np

SQL = {
    "top": "SELECT entity, xp FROM players ORDER BY xp DESC LIMIT 100",
    "groups": "SELECT guild, sum(gold)::BIGINT AS gold, count(*) AS n FROM players GROUP BY guild",
    "sum": "SELECT sum(gold)::BIGINT AS gold FROM players WHERE xp < gold * 50000",
}

Columns = dict[str, np.ndarray]


def in_duckdb(question: str, players: Columns) -> Callable[[], Columns]:
    import duckdb

    database = duckdb.connect(config={"threads": 1})
    database.register("given", players)
    database.execute("CREATE TABLE players AS SELECT * FROM given")
    database.execute(f"PREPARE question AS {SQL[question]}")
    return lambda: database.execute("EXECUTE question").fetchnumpy()


def in_numpy(question: str, players: Columns) -> Callable[[], Columns]:
    xp, gold, guild = players["xp"], players["gold"], players["guild"]

    def top() -> Columns:
        best = np.argpartition(xp, -min(100, len(xp)))[-100:]
        best = best[np.argsort(-xp[best])]
        return {"entity": best, "xp": xp[best]}

    def groups() -> Columns:
        return {"gold": np.bincount(guild, weights=gold).astype(np.int64), "n": np.bincount(guild)}

    def total() -> Columns:
        return {"gold": np.array([np.dot(gold, xp < gold * 50000)])}

    return {"top": top, "groups": groups, "sum": total}[question]


def check_of(question: str, answer: Columns) -> int:
    if question == "top":
        return int(np.dot(answer["xp"], np.arange(1, len(answer["xp"]) + 1)))
    return int(np.dot(answer["gold"], answer.get("n", [1])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["DuckDB", "NumPy"])
    parser.add_argument("question", choices=SQL)
    parser.add_argument("file", help="each player's xp, then gold, then guild, as 64-bit integers")
    parser.add_argument("calls", type=int, help="how many warm up, and how many are then timed")
    arguments = parser.parse_args()
    xp, gold, guild = np.fromfile(arguments.file, np.int64).reshape(3, -1)
    players = {"entity": np.arange(len(xp)), "xp": xp, "gold": gold, "guild": guild}
    ask = (in_duckdb if arguments.peer == "DuckDB" else in_numpy)(arguments.question, players)
    for _ in range(arguments.calls):
        answer = ask()
    start = time.perf_counter()
    for _ in range(arguments.calls):
        answer = ask()
    print((time.perf_counter() - start) / arguments.calls, check_of(arguments.question, answer))


if __name__ == "__main__":
    main()
