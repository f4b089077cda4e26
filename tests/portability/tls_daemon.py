from systems import run


def serve_with_tls(serve, folder, *flags):
    """A daemon, and its certificate, which is its own authority."""
    key, certificate = folder / "key.pem", folder / "cert.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 1"
    names = "-subj /CN=ecsd -addext subjectAltName=IP:127.0.0.1"
    run(*command.split(), *names.split(), "-keyout", key, "-out", certificate)
    flags += "--tls-cert", certificate, "--tls-key", key
    return serve(*flags, at="tls:127.0.0.1:0"), certificate
