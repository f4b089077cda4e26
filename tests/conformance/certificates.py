"""Certificates that are their own authorities."""

import subprocess


def make_certificate(path, name="IP:127.0.0.1"):
    """Gives the path of its key."""
    key = path.with_suffix(".key")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 1"
    names = ["-subj", f"/CN={path.stem}", "-addext", f"subjectAltName={name}"]
    files = ["-keyout", key, "-out", path]
    subprocess.run([*command.split(), *names, *files], check=True, capture_output=True)
    return key
