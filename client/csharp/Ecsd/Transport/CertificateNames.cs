using System.Net;
using System.Security.Cryptography.X509Certificates;
using System.Text;

namespace Ecsd;

/// <summary>
/// Whom a certificate is for. Mono reports a wrong name as it does an unknown root, which a client
/// with a CA file must overlook, and .NET Standard has no call that checks a name.
/// </summary>
internal static class CertificateNames
{
    private const string SubjectAltName = "2.5.29.17";
    private const byte DnsName = 0x82;
    private const byte IpAddress = 0x87;

    public static bool IsFor(this X509Certificate2 certificate, string host)
    {
        List<(byte Tag, byte[] Value)> names = certificate.Extensions[SubjectAltName] is { } extension
            ? [.. Items(extension.RawData).SelectMany(sequence => Items(sequence.Value))]
            : [];
        if (IPAddress.TryParse(host, out IPAddress address))
        {
            return names.Exists(name => name.Tag == IpAddress && name.Value.SequenceEqual(address.GetAddressBytes()));
        }
        return names.Where(name => name.Tag == DnsName)
            .Select(name => Encoding.ASCII.GetString(name.Value))
            .DefaultIfEmpty(certificate.GetNameInfo(X509NameType.SimpleName, forIssuer: false))
            .Any(pattern => Matches(pattern, host));
    }

    /// <summary>A star stands for the first label.</summary>
    private static bool Matches(string pattern, string host) =>
        pattern.StartsWith("*.", StringComparison.Ordinal)
            ? host.Split('.', 2) is [_, string domain] && Matches(pattern[2..], domain)
            : pattern.Equals(host, StringComparison.OrdinalIgnoreCase);

    /// <summary>The values that lie end to end in DER, up to the first that is cut short.</summary>
    private static IEnumerable<(byte Tag, byte[] Value)> Items(byte[] bytes)
    {
        for (int at = 0; at + 2 <= bytes.Length;)
        {
            // A length from 128 on says how many bytes the real one has.
            (byte tag, byte first) = (bytes[at], bytes[at + 1]);
            int digits = first < 0x80 ? 0 : first - 0x80;
            int length = digits == 0 ? first : bytes.Skip(at + 2).Take(digits).Aggregate(0, (n, b) => (n << 8) | b);
            at += 2 + digits;
            if (digits > 3 || length > bytes.Length - at)
            {
                yield break;
            }
            yield return (tag, bytes.AsSpan(at, length).ToArray());
            at += length;
        }
    }
}
