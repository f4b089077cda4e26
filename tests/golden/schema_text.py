"""Reads the declarations of a FlatBuffers schema, as far as the project's own schemas need."""

import re


def declarations(text):
    """For each name: its keyword with its attributes or type, and its members in order."""
    text = re.sub(r"//.*", "", text)
    found = {
        " ".join(statement.split()): ("statement", [])
        for statement in re.findall(r"^(?:namespace|attribute|file_id|root_type)[^;]*", text, re.M)
    }
    for keyword, name, rest, body in re.findall(
        r"\b(table|struct|enum|union)\s+(\w+)([^{]*)\{([^}]*)\}", text
    ):
        members = re.split(";" if keyword in ("table", "struct") else ",", re.sub(r"\s", "", body))
        found[name] = keyword + re.sub(r"\s", "", rest), [member for member in members if member]
    return found


def breaks(old_text, new_text):
    """The names that the new schema has changed by more than appending."""
    new = declarations(new_text)

    def is_kept(name, keyword, members):
        new_keyword, new_members = new.get(name, (None, []))
        added = new_members[len(members) :]
        return (
            new_keyword == keyword
            and new_members[: len(members)] == members
            and not (added and keyword.startswith("struct"))
            and not any(re.search(r"\(.*(required|key)", member) for member in added)
        )

    return [name for name, old in declarations(old_text).items() if not is_kept(name, *old)]
