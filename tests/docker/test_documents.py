"""The `docker` commands of the documents, typed into a shell whose `docker` is a recorder."""

import argparse
import re
import subprocess

from dockerfile import DEFAULT_TARGET, ROOT

# Each call leaves ECSD_TOKEN as a program would get it, and then its arguments.
RECORDER = r"""docker() { printf '%s\0' "$(printenv ECSD_TOKEN)" "$@"; echo; }"""


def docker_calls(page):
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", (ROOT / page).read_text())
    script = "".join(block for block in blocks if re.search("(?m)^docker (run|exec)", block))
    command = "sh", "-e", "-c", f"{RECORDER}\n{script}"
    output = subprocess.check_output(command, env={"PATH": "/usr/bin:/bin"}, text=True)
    return [line.split("\0")[:-1] for line in output.splitlines()]


def parse(arguments):
    parser = argparse.ArgumentParser("docker", allow_abbrev=False)
    commands = parser.add_subparsers(dest="command")
    build, run, execute = map(commands.add_parser, ["build", "run", "exec"])
    for word in "-f", "-t", "context":
        build.add_argument(word)
    for word in "--name", "-e", "-p", "-v", "image":
        run.add_argument(word)
    run.add_argument("-d", action="store_true", required=True)
    execute.add_argument("name")
    for command in run, execute:
        command.add_argument("words", nargs=argparse.REMAINDER)
    return parser.parse_args(arguments)


def test_the_first_run_and_what_follows_it_work_as_typed(daemon, create):
    calls = docker_calls("docs/guides/docker.md")
    build, run, *others = (parse(arguments) for _, *arguments in calls)
    assert (build.f, build.context, build.t) == ("docker/Dockerfile", ".", run.image)
    [port], [volume] = daemon.stage.ports, daemon.stage.volumes
    assert run.p == f"127.0.0.1:{port}:{port}"
    assert re.fullmatch(rf"\w[\w-]*:{volume}", run.v)
    token = calls[1][0]
    assert run.e == "ECSD_TOKEN"

    published = f"127.0.0.1:{daemon.serve(ECSD_TOKEN=token)}"
    assert daemon.is_healthy()
    daemon.output_of("ecsctl", "--server", published, "spawn")
    executions = [call for call in others if call.command == "exec"]
    assert executions
    for call in executions:
        assert call.name == run.name
        daemon.output_of(*call.words)

    [replay] = (call for call in others if call.command != "exec")
    assert (replay.image, replay.e, replay.v) == (run.image, run.e, run.v)
    assert re.fullmatch(rf"127\.0\.0\.1:(?!{port})\d+:{port}", replay.p)
    past = create(DEFAULT_TARGET)
    (past.root / "data").rmdir()
    (past.root / "data").symlink_to(daemon.root / "data")
    published = f"127.0.0.1:{past.serve(*replay.words, ECSD_TOKEN=token)}"
    past.output_of("ecsctl", "--server", published, "seek", "0")


def test_the_readme_shows_no_other_commands():
    tested, shown = (
        [(bool(token), *arguments) for token, *arguments in docker_calls(page)]
        for page in ("docs/guides/docker.md", "README.md")
    )
    assert shown == tested[: len(shown)]
