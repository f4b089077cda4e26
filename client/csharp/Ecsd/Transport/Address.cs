using System.Globalization;
using System.Text.RegularExpressions;

namespace Ecsd;

/// <summary>A server's address: a host and a port, or else the path of a Unix socket.</summary>
internal sealed record Address(string Text, string Host, int Port, bool IsTls, string? Path = null)
{
    /// <summary>The name that the certificate must have.</summary>
    public string TlsName { get; init; } = Host;

    public bool IsLocal => Path != null || Regex.IsMatch(Host, @"^(localhost|127(\.[0-9]+){3}|::1)\z");

    public static Address Parse(string text)
    {
        if (text.Split(':', 2) is ["unix", { Length: > 0 } path])
        {
            return new Address(text, "", 0, false, path);
        }
        if (text.Split(':') is ["ws" or "wss", _, _, ..] or ["ws" or "wss", ['/', ..]])
        {
            throw new ArgumentException(
                $"\"{text}\" is a WebSocket address, and this client uses TCP; give one at which "
                    + "ecsd listens as HOST:PORT, tls:HOST:PORT or unix:PATH");
        }
        bool isTls = text.Split(':') is ["tls", _, _, ..];
        string rest = isTls ? text["tls:".Length..] : text;
        int colon = rest.LastIndexOf(':');
        string host = rest[..Math.Max(colon, 0)] switch
        {
            ['[', .. string inner, ']'] => inner,
            string plain => plain.Contains(':', StringComparison.Ordinal) ? "" : plain,
        };
        return host != ""
            && ushort.TryParse(rest[(colon + 1)..], NumberStyles.None, null, out ushort port)
                ? new Address(text, host, port, isTls)
                : throw new ArgumentException(
                    $"\"{text}\" is not HOST:PORT, [IPV6]:PORT, tls:HOST:PORT or unix:PATH");
    }

    public override string ToString() => Text;
}
