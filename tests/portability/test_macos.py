"""macos/toolchain.cmake says how near to macOS this is."""

import re

from probe import connect
from systems import run

# All that the library takes from the C library. Add only what macOS has too.
CALLS = """
    abort close connect fclose fcntl fflush fopen fprintf fread freeaddrinfo fseek fseeko ftello
    fwrite gai_strerror getaddrinfo getenv getpeername getsockopt htonl isdigit lldiv llroundl
    memchr memcmp memcpy memmove memset ntohl poll recv round send sendmsg setsockopt snprintf
    socket stderr strlen strncmp strtod strtof strtold
"""
# Those of the C++ runtime, the compiler and OpenSSL.
OTHERS = re.compile(r"_|(BIO|CRYPTO|ERR|SSL|TLS|X509)_")


def test_the_library_makes_only_calls_that_macos_has(macos):
    listing = run("nm", "--undefined-only", "--just-symbols", *macos.tree.rglob("libecsd_*.a"))
    calls = {name for name in listing.split() if not OTHERS.match(name) and ":" not in name}
    assert "sendmsg" in calls
    assert calls - set(CALLS.split()) == set()


def test_a_unix_socket_is_reached(macos, serve, tmp_path):
    assert connect(macos, serve(at=f"unix:{tmp_path}/socket").address) == "connected"
