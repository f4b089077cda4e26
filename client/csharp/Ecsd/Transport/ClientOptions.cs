namespace Ecsd;

/// <summary>Where and how to connect. A client reads them once.</summary>
public sealed class ClientOptions
{
    /// <summary>
    /// <c>HOST:PORT</c>, <c>[IPV6]:PORT</c>, <c>tls:HOST:PORT</c> or <c>unix:PATH</c>. By default
    /// ECSD_SERVER, or else 127.0.0.1:7340. Of a cluster, give the members' addresses with commas.
    /// </summary>
    public string? Address { get; set; }

    /// <summary>The client's name in the server's log and journal.</summary>
    public string Name { get; set; } = "csharp";

    /// <summary>By default ECSD_TOKEN, or else the file that ECSD_TOKEN_FILE names.</summary>
    public string? Token { get; set; }

    /// <summary>A PEM file of certificates to trust. By default ECSD_TLS_CA, or the system's.</summary>
    public string? TlsCa { get; set; }

    /// <summary>Accepts any certificate, so whoever intercepts the connection gets the token.</summary>
    public bool TlsInsecure { get; set; }

    /// <summary>
    /// The longest that one attempt to connect takes, with TLS and the greeting. A cluster's leader
    /// is at first sought for as long.
    /// </summary>
    public TimeSpan ConnectTimeout { get; set; } = TimeSpan.FromSeconds(10);

    /// <summary>The longest that a request waits while no byte moves. Then the client closes.</summary>
    public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(60);

    /// <summary>How long to try to restore a lost connection. Zero turns that off.</summary>
    public TimeSpan ReconnectTimeout { get; set; } = TimeSpan.FromSeconds(30);

    /// <summary>The largest reply or watch update. A larger one closes the client.</summary>
    public int MaxReplyBytes { get; set; } = 1 << 30;
}
