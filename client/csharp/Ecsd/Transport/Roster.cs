using System.Text.RegularExpressions;

namespace Ecsd;

/// <summary>
/// The addresses at which a world may be served, and the search for the one that leads. Threads
/// may share one. Its order is only advice, so a lost update does no harm.
/// </summary>
internal sealed class Roster
{
    private const int MaxHints = 8;

    private static readonly TimeSpan LeastLimit = TimeSpan.FromSeconds(1);
    private static readonly TimeSpan RoundPause = TimeSpan.FromMilliseconds(50);

    private readonly string _text;
    private readonly Address[] _given;

    /// <summary>The likeliest to lead comes first.</summary>
    private volatile Address[] _order;

    public Roster(string text)
    {
        _text = text;
        // Every address has a colon, and a path may have a comma.
        _order = _given = [.. Regex.Split(text, @"\s*,\s*(?=[^,]*:)").Select(Address.Parse)];
        if (_given.Any(address => address.IsTls != IsTls))
        {
            throw new ArgumentException(
                $"\"{text}\" mixes addresses with and without TLS; write tls: on each");
        }
    }

    /// <summary>It is given a time limit if there are other addresses to try.</summary>
    public delegate ServerInfo Attempt(Address address, TimeSpan? limit);

    public bool IsTls => _given[0].IsTls;

    public bool HasChoice => _order.Length > 1;

    /// <summary>After these, another greeting may do better.</summary>
    public static bool MayPass(Failure failure) =>
        failure.Code is ErrorCode.NoConnection or ErrorCode.ShuttingDown or ErrorCode.TimedOut
            or ErrorCode.LimitExceeded or ErrorCode.Behind or ErrorCode.NotLeader;

    /// <summary>Puts first the leader that a server has named, unless that is less safe to reach.</summary>
    public void Heed(string? hint, Address source)
    {
        if (hint != null && (_order.FirstOrDefault(each => each.Text == hint) ?? Like(source, hint)) is { } address)
        {
            int hints = 0;
            _order = [.. Without(address).Prepend(address).Where(each => _given.Contains(each) || ++hints <= MaxHints)];
        }
    }

    /// <summary>Tries each address, and goes round again until the deadline while a leader may yet appear.</summary>
    public ServerInfo Find(Attempt attempt, TimeSpan deadline)
    {
        TimeSpan start = Link.Now;
        while (true)
        {
            TimeSpan began = Link.Now;
            TimeSpan limit = began - start > LeastLimit * 2 ? (began - start) / 2 : LeastLimit;
            Dictionary<string, Failure?> failures = [];
            if (Round(attempt, limit, failures) is { } found)
            {
                return found;
            }
            bool metMember = failures.Values.Any(failure => failure!.Code == ErrorCode.NotLeader);
            Failure only = failures.Values.First()!;
            if (!HasChoice && !metMember)
            {
                throw only.ToException();
            }
            bool isHopeful = HasChoice
                ? metMember || Link.Now - began >= limit
                : string.IsNullOrEmpty(only.Leader);
            if (!isHopeful || Link.Now + RoundPause > deadline)
            {
                string reasons = string.Join("; ", failures.Select(each => $"{each.Key}: {each.Value!.Message}"));
                throw Failure.Raise(ErrorCode.NoConnection, $"no leader was reached ({reasons})");
            }
            Thread.Sleep(RoundPause);
        }
    }

    public ServerInfo? AskOthers(Address current, Attempt attempt) =>
        Round(attempt, LeastLimit, new() { [current.Text] = null });

    public override string ToString() => _text;

    /// <summary>Under TLS it must prove to be the source. In clear it must be on the same side of loopback.</summary>
    private static Address? Like(Address source, string hint)
    {
        try
        {
            Address address = Address.Parse(hint);
            return address.Path == null && address.IsTls == source.IsTls
                && (source.IsTls || address.IsLocal == source.IsLocal)
                    ? address with { TlsName = source.TlsName }
                    : null;
        }
        catch (ArgumentException)
        {
            return null;
        }
    }

    private ServerInfo? Round(Attempt attempt, TimeSpan limit, Dictionary<string, Failure?> failures)
    {
        while (_order.FirstOrDefault(each => !failures.ContainsKey(each.Text)) is { } address)
        {
            try
            {
                ServerInfo found = attempt(address, HasChoice ? limit : null);
                _order = [address, .. Without(address)];
                return found;
            }
            catch (EcsdException error) when (MayPass(error.Failure))
            {
                failures[address.Text] = error.Failure;
                _order = [.. Without(address), address];
                Heed(error.Leader, address);
            }
        }
        return null;
    }

    private IEnumerable<Address> Without(Address address) => _order.Where(each => each.Text != address.Text);
}
