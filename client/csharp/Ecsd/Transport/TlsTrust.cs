using System.Net.Security;
using System.Security.Authentication;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text.RegularExpressions;

namespace Ecsd;

/// <summary>Which servers' certificates a client accepts.</summary>
internal sealed class TlsTrust
{
    public static readonly TlsTrust OfSystem = new(null);
    public static readonly TlsTrust Anyone = new(null);

    private const string ServerAuthentication = "1.3.6.1.5.5.7.3.1";

    /// <summary>The system knows nothing of a file's authorities, so these say nothing.</summary>
    private const X509ChainStatusFlags NotInSystem =
        X509ChainStatusFlags.UntrustedRoot | X509ChainStatusFlags.PartialChain;

    private readonly X509Certificate2[]? _authorities;

    private TlsTrust(X509Certificate2[]? authorities) => _authorities = authorities;

    public static TlsTrust Of(string pem, string file)
    {
        string problem = $"cannot read PEM certificates from the TLS CA file {file}";
        try
        {
            X509Certificate2[] found =
            [
                .. Regex.Matches(pem, "-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----")
                    .Select(match => Convert.FromBase64String(match.Groups[1].Value))
                    .Select(bytes => new X509Certificate2(bytes)),
            ];
            return found.Length > 0 ? new TlsTrust(found) : throw new ArgumentException(problem);
        }
        catch (Exception error) when (error is FormatException or CryptographicException)
        {
            throw new ArgumentException($"{problem}: {error.Message}", error);
        }
    }

    /// <summary>Shakes hands, and gives the stream only if the server has proved who it is.</summary>
    public SslStream Secure(Stream plain, string host)
    {
        string? objection = null;
        var stream = new SslStream(plain, false, (_, certificate, chain, errors) =>
            this == Anyone || (objection = Judge(certificate, chain, errors, host)) == null);
        try
        {
            stream.AuthenticateAsClient(host, null, SslProtocols.None, false);
            return stream.SslProtocol >= SslProtocols.Tls12
                ? stream
                : throw new AuthenticationException("the server's version is older than 1.2");
        }
        catch (Exception error) when (error is AuthenticationException or IOException)
        {
            stream.Dispose();
            throw new IOException(objection ?? $"it does not speak TLS: {error.Message}", error);
        }
    }

    private static string? Objection(IEnumerable<X509ChainStatus> faults) =>
        string.Join(", ", faults.Select(fault => fault.Status).Distinct()) is { Length: > 0 } list
            ? $"its certificate is not trusted: {list}"
            : null;

    private string? Judge(
        X509Certificate? certificate, X509Chain? sent, SslPolicyErrors errors, string host)
    {
        if (certificate == null || sent == null
            || errors.HasFlag(SslPolicyErrors.RemoteCertificateNotAvailable))
        {
            return "it has no certificate";
        }
        var server = new X509Certificate2(certificate);
        if (errors.HasFlag(SslPolicyErrors.RemoteCertificateNameMismatch) || !server.IsFor(host))
        {
            return $"its certificate is not for {host}";
        }
        if (_authorities != null)
        {
            return Judge(server, sent, _authorities);
        }
        return errors == SslPolicyErrors.None
            ? null
            : Objection(sent.ChainStatus) ?? "its certificate is not trusted";
    }

    /// <summary>
    /// .NET Standard has no custom roots. So the chain is built with any root, and must be sound
    /// up to a certificate that is in the file.
    /// </summary>
    private static string? Judge(X509Certificate2 server, X509Chain sent, X509Certificate2[] trusted)
    {
        bool IsTrusted(X509Certificate2 certificate) =>
            trusted.Any(each => each.RawData.AsSpan().SequenceEqual(certificate.RawData));

        // Mono's chains ignore a certificate's purpose.
        if (server.Extensions.OfType<X509EnhancedKeyUsageExtension>().Any(
            usage => usage.EnhancedKeyUsages.Cast<Oid>().All(oid => oid.Value != ServerAuthentication)))
        {
            return "its certificate is not for a server";
        }
        // This needs no chain, which Mono can build only from RSA keys.
        if (IsTrusted(server) && server.NotBefore <= DateTime.Now && DateTime.Now <= server.NotAfter)
        {
            return null;
        }
        using var chain = new X509Chain();
        chain.ChainPolicy.RevocationMode = X509RevocationMode.NoCheck;
        chain.ChainPolicy.ApplicationPolicy.Add(new Oid(ServerAuthentication));
        chain.ChainPolicy.ExtraStore.AddRange(trusted);
        chain.ChainPolicy.ExtraStore.AddRange(sent.ChainPolicy.ExtraStore);
        chain.Build(server);

        var faults = new List<X509ChainStatus>();
        foreach (X509ChainElement link in chain.ChainElements)
        {
            faults.AddRange(link.ChainElementStatus.Where(each => (each.Status & ~NotInSystem) != 0));
            if (IsTrusted(link.Certificate))
            {
                return Objection(faults);
            }
        }
        return "its certificate is not trusted: none of the CA file's has signed it";
    }
}
