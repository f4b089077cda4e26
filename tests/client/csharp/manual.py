"""Makes a C# file of the code on the client's page."""

import re

from daemons import ROOT, with_replica

PAGE = (ROOT / "docs/reference/csharp-client.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```csharp\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
PRINTED = re.findall(r"Console\.WriteLine\(.*; +// (.*)", "".join(BLOCKS))


def source():
    """The blocks of statements run in order, in one method."""
    types = [block for block in BLOCKS if re.search(r"^public ", block, re.MULTILINE)]
    statements = [block for block in BLOCKS if block not in types]
    body = with_replica("".join(statements), "stage.Replica")
    return f"""
        #nullable disable
        namespace Manual {{
            {"".join(types)}
            static class Page {{
                public static async Task RunAsync(Driver.Stage stage) {{ {body} }}
            }}
        }}"""
