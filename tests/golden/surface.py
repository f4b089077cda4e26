"""The names that users' programs and scripts may depend on, one a line."""

import inspect
import re

import ecsd
from daemons import ROOT
from recordings import run, serving

# Of the client's headers only these are promised, since the first brings in the rest.
CLIENT_HEADERS = {"client.hpp", "document_type.hpp", "recipe.hpp"}
CONSTRUCTORS = [ecsd.Filter, ecsd.Handle, ecsd.Ragged, ecsd.WorldPosition]


def headers():
    names = {path.name for path in ROOT.glob("collections/include/ecsd/*.hpp")} - {"invariant.hpp"}
    for folder in "client/cpp", "schema":
        names |= {path.name for path in ROOT.glob(f"{folder}/include/ecsd/*")} & CLIENT_HEADERS
    return {f"header ecsd/{name}" for name in names}


def flags_in(usage):
    listed = re.findall(r"^ {1,6}(-\S+(?: -\S+)?)", usage, re.M)
    return {flag for each in listed for flag in re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", each)}


def commands(name):
    usage = run(name, "--help")
    general = flags_in(usage)
    lines = {f"{name} {flag}" for flag in general}
    for command in re.findall(r"^  ([a-z]+)  ", usage, re.M):
        lines.add(f"{name} {command}")
        own = flags_in(run(name, command, "--help"))
        # All of ecsctl's commands take its general flags.
        own -= general if name == "ecsctl" else set()
        lines |= {f"{name} {command} {flag}" for flag in own}
    return lines


def parameters(function):
    if not (inspect.isfunction(function) or any(function is each for each in CONSTRUCTORS)):
        return set()
    named = inspect.signature(function).parameters.values()
    return {
        each.name
        for each in named
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) and each.name != "self"
    }


def members(kind):
    """With those of its bases that are ours."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("ecsd")]
    names = {name for base in ours for name in [*vars(base), *inspect.get_annotations(base)]}
    return {name for name in names if not name.startswith("_")}


def python_names():
    things = {}
    for module in ecsd, ecsd.events, ecsd.schema:
        for name in module.__all__:
            thing = things[f"{module.__name__}.{name}"] = getattr(module, name)
            # The members of the schema module's classes are private, and errors share theirs.
            is_error = inspect.isclass(thing) and issubclass(thing, Exception)
            is_open = module is not ecsd.schema and inspect.isclass(thing)
            if is_open and (thing is ecsd.Error or not is_error):
                for member in members(thing):
                    things[f"{module.__name__}.{name}.{member}"] = getattr(thing, member, None)
    lines = {f"python {name}" for name in things}
    return lines | {f"python {n}({p}=)" for n, thing in things.items() for p in parameters(thing)}


def metrics(daemon):
    text = daemon.ctl("metrics", "--timeout", "1m")
    lines = {f"metric {name} {kind}" for name, kind in re.findall(r"# TYPE (\w+) (\w+)", text)}
    for name, labels in re.findall(r"^(\w+)\{(.*)\}", text, re.M):
        lines |= {f"metric {name}{{{label}}}" for label in re.findall(r'(\w+)="', labels)}
    return lines


def surface(world):
    names = headers() | commands("ecsd") | commands("ecsctl") | python_names()
    for how in "live", "replica", "founder":
        with serving(world, how) as daemon:
            names |= metrics(daemon)
    return names
