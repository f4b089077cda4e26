namespace Ecsd;

/// <summary>A client's options, checked, with what the environment and files add to them.</summary>
internal sealed class Settings
{
    private const int MinTokenLength = 16;
    private const int MaxTokenLength = 1024;
    private const int MaxFileLength = 4 << 20;

    /// <summary>As good as no limit, and safe to add to a time.</summary>
    private static readonly TimeSpan Forever = TimeSpan.FromDays(36_500);

    public Settings(ClientOptions options)
    {
        Roster = new Roster(Given(options.Address) ?? Variable("ECSD_SERVER") ?? "127.0.0.1:7340");
        Name = options.Name;
        Token = FindToken(options);
        ConnectTimeout = Limit(options.ConnectTimeout, nameof(ConnectTimeout), least: 1);
        Timeout = Limit(options.Timeout, nameof(Timeout), least: 1);
        ReconnectTimeout = Limit(options.ReconnectTimeout, nameof(ReconnectTimeout), least: 0);
        MaxReplyBytes = options.MaxReplyBytes is > 0 and <= 1 << 30
            ? options.MaxReplyBytes
            : throw new ArgumentException("MaxReplyBytes must be from 1 byte to 1 GiB");

        string? authorities = Given(options.TlsCa);
        if (!Roster.IsTls && (authorities != null || options.TlsInsecure))
        {
            throw new ArgumentException(
                $"an option for TLS is given, but {Roster} would be reached in clear; "
                    + "write tls:HOST:PORT, or leave the option out");
        }
        if (authorities != null && options.TlsInsecure)
        {
            throw new ArgumentException("TlsCa is given, but TlsInsecure would not use it; keep one");
        }
        authorities ??= Variable("ECSD_TLS_CA");
        IsLoopbackOnly = !Roster.IsTls && authorities != null;
        Trust = !Roster.IsTls ? null
            : options.TlsInsecure ? TlsTrust.Anyone
            : authorities == null ? TlsTrust.OfSystem
            : TlsTrust.Of(Read(authorities, "TLS CA"), authorities);
    }

    public Roster Roster { get; }

    public string Name { get; }

    public string? Token { get; }

    /// <summary>Null without TLS.</summary>
    public TlsTrust? Trust { get; }

    /// <summary>ECSD_TLS_CA is set and the address has no <c>tls:</c>, which may be a slip.</summary>
    public bool IsLoopbackOnly { get; }

    public TimeSpan ConnectTimeout { get; }

    public TimeSpan Timeout { get; }

    public TimeSpan ReconnectTimeout { get; }

    public int MaxReplyBytes { get; }

    private static string? Given(string? text) => string.IsNullOrEmpty(text) ? null : text;

    private static string? Variable(string name) => Given(Environment.GetEnvironmentVariable(name));

    private static TimeSpan Limit(TimeSpan time, string option, long least) =>
        time == System.Threading.Timeout.InfiniteTimeSpan || time > Forever ? Forever
        : time.Ticks >= least ? time
        : throw new ArgumentException($"{option} cannot be {time}");

    private static string? FindToken(ClientOptions options) =>
        (Given(options.Token), Variable("ECSD_TOKEN"), Variable("ECSD_TOKEN_FILE")) switch
        {
            ({ } token, _, _) => CheckedToken(token, "ClientOptions.Token"),
            (_, { }, { }) =>
                throw new ArgumentException("both ECSD_TOKEN and ECSD_TOKEN_FILE are set; keep one"),
            (_, { } token, _) => CheckedToken(token, "ECSD_TOKEN"),
            (_, _, { } file) => CheckedToken(Read(file, "token"), file),
            _ => null,
        };

    private static string CheckedToken(string text, string source)
    {
        string token = text.TrimStart('\uFEFF').Trim(' ', '\t', '\r', '\n');
        return token.Length is >= MinTokenLength and <= MaxTokenLength
            && token.All(c => c is > ' ' and <= '~')
                ? token
                : throw new ArgumentException(
                    $"the token in {source} must be {MinTokenLength} to {MaxTokenLength} "
                        + "characters of ASCII, with no spaces");
    }

    private static string Read(string path, string what)
    {
        try
        {
            using var file = new StreamReader(path);
            char[] text = new char[MaxFileLength];
            int length = file.ReadBlock(text);
            return file.EndOfStream
                ? new string(text, 0, length)
                : throw new IOException("it is larger than 4 MiB");
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            throw new ArgumentException($"cannot read the {what} file {path}: {error.Message}", error);
        }
    }
}
