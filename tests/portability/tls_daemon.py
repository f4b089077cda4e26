from certificates import make_certificate


def serve_with_tls(serve, folder, *flags):
    """A daemon, and its certificate, which is its own authority."""
    certificate = folder / "ecsd.pem"
    flags += "--tls-cert", certificate, "--tls-key", make_certificate(certificate)
    return serve(*flags, at="tls:127.0.0.1:0"), certificate
