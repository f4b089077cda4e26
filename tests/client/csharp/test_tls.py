"""Which certificates and options the client accepts."""

import subprocess

import pytest

AUTHORITY = "basicConstraints=critical,CA:true"
SERVER = "basicConstraints=CA:false\nsubjectAltName=IP:127.0.0.1"
# The forger copies the name of the real authority, and says nothing of whose key signed.
FORGED = f"{SERVER}\nauthorityKeyIdentifier=none"
LONG_NAMES = ",".join(f"DNS:host{number}.elsewhere.invalid" for number in range(20))
CERTIFICATES = {
    "root": ("root", None, AUTHORITY, 1),
    "forger": ("root", None, AUTHORITY, 1),
    "middle": ("middle", "root", AUTHORITY, 1),
    "good": ("ecsd", "root", SERVER, 1),
    "deep": ("deep", "middle", SERVER, 1),
    "forged": ("ecsd", "forger", FORGED, 1),
    "stray": ("stray", "good", SERVER, 1),
    "expired": ("ecsd", "root", SERVER, -1),
    "elsewhere": ("ecsd", "root", "subjectAltName=DNS:elsewhere.invalid", 1),
    "named": ("ecsd", "root", f"subjectAltName={LONG_NAMES},DNS:LocalHost", 1),
    "client": ("ecsd", "root", f"{SERVER}\nextendedKeyUsage=clientAuth", 1),
}


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")

    def openssl(line):
        subprocess.run(["openssl", *line.split()], cwd=folder, check=True, capture_output=True)

    for name, (subject, issuer, extensions, days) in CERTIFICATES.items():
        (folder / "extensions").write_text(extensions)
        key = f"-newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -keyout {name}.key"
        openssl(f"req {key} -subj /CN={subject} -out request")
        signer = f"-CA {issuer}.pem -CAkey {issuer}.key" if issuer else f"-key {name}.key"
        openssl(f"x509 -req -in request {signer} -days {days} -extfile extensions -out {name}.pem")
    return folder


def joined(certificates, names, path):
    path.write_text("".join((certificates / f"{name}.pem").read_text() for name in names.split()))
    return str(path)


@pytest.mark.parametrize(
    ("sent", "trusted", "objection"),
    [
        ("good", "middle root", None),
        ("deep middle", "root", None),
        ("deep middle", "middle", None),
        ("good", "good", None),
        ("forged", "insecure", None),
        ("good", "system", "not trusted"),
        ("good root", "middle", "not trusted"),
        ("deep", "root", "not trusted"),
        ("forged", "root", "not trusted"),
        ("forged root", "root", "not trusted"),
        ("forged forger", "root", "not trusted"),
        ("stray good", "root", "not trusted"),
        ("client", "root", "is not for a server"),
        ("expired", "root", "NotTimeValid"),
        ("expired", "expired", "NotTimeValid"),
        ("elsewhere", "root", "is not for 127.0.0.1"),
        ("named", "root", None),
    ],
)
def test_a_certificate(sent, trusted, objection, certificates, start, driver, tmp_path):
    key = certificates / f"{sent.split()[0]}.key"
    chain = joined(certificates, sent, tmp_path / "sent.pem")
    daemon = start("--memory", "--listen", "tls:127.0.0.1:0", "--tls-cert", chain, "--tls-key", key)
    address = daemon.listeners[0].replace(
        "127.0.0.1", "localhost" if sent == "named" else "127.0.0.1"
    )
    call = {
        "call": "connect",
        "address": address,
        "tls_insecure": trusted == "insecure",
    }
    if trusted not in ("system", "insecure"):
        call["tls_ca"] = joined(certificates, trusted, tmp_path / "trusted.pem")
    answer = driver.call(call)
    if objection:
        assert answer.get("error") == "no_connection"
        assert objection in answer["message"]
    else:
        assert driver.call({"call": "count"}) == {"count": 0}, answer


def test_wrong_options_are_explained(start, driver):
    plain = start("--memory", "--listen", "127.0.0.1:0").listeners[0]
    tls = f"tls:{plain}"
    for options, code, text in [
        ({"address": tls}, "no_connection", "does not speak TLS"),
        ({"address": plain, "tls_insecure": True}, "invalid_argument", "in clear"),
        ({"address": tls, "tls_ca": "a", "tls_insecure": True}, "invalid_argument", "keep one"),
        ({"address": tls, "tls_ca": "absent.pem"}, "invalid_argument", "absent.pem"),
        ({"address": tls, "tls_ca": "/dev/null"}, "invalid_argument", "PEM certificates"),
        ({"address": f"ws:{plain}"}, "invalid_argument", "WebSocket"),
        ({"address": "127.0.0.1"}, "invalid_argument", "HOST:PORT"),
        ({"address": plain, "token": "hush hush hush hush"}, "invalid_argument", "no spaces"),
    ]:
        answer = driver.call({"call": "connect"} | options)
        assert answer["error"] == code
        assert text in answer["message"]
        assert "hush" not in answer["message"]
