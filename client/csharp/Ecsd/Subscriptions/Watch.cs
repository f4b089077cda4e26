namespace Ecsd;

/// <summary>Tells how a query's result changes. Until an update is taken, later ones are merged.</summary>
public sealed class Watch : Subscription<WatchUpdate>, ISubscriber
{
    /// <summary>A refusal for old ids clears the catalog, so a second try will do unless migrations go on.</summary>
    private const int MaxAttempts = 4;

    private readonly WatchSubject _subject;

    /// <summary>Held while it starts or takes new parameters.</summary>
    private readonly SemaphoreSlim _turn = new(1);

    private Parameter[] _parameters;
    private WorldPosition? _position;

    /// <summary>Its id on the server, or 0 while it has been lost and not asked for again.</summary>
    private uint _id;

    /// <summary>Null unless the server is sending its updates.</summary>
    private UpdateReader? _reader;

    /// <summary>New parameters have been sent, and the server may or may not have them.</summary>
    private bool _isInDoubt;

    internal Watch(Connection connection, Targets targets, Selection selection, WatchOptions options)
        : base(connection)
    {
        _subject = new WatchSubject(targets, selection, options);
        _parameters = Parameters.Join(targets.Filter?.Parameters, options.Parameters);
        _position = options.Resume;
    }

    /// <summary>
    /// That of the last update taken. Null before the first, and from a change of parameters until
    /// an update for the new ones is taken.
    /// </summary>
    public WorldPosition? Position
    {
        get
        {
            lock (Connection.Gate)
            {
                return _position;
            }
        }
    }

    /// <summary>
    /// Replaces all of its parameters. An update then brings the difference, even if that is empty.
    /// After a refusal it keeps the old ones.
    /// </summary>
    public async Task SetParametersAsync(Parameters parameters, CancellationToken cancellation = default)
    {
        Parameter[] given = Parameters.Join(null, parameters);
        await _turn.WaitAsync(cancellation).ConfigureAwait(false);
        try
        {
            if (!await RewatchAsync(given, cancellation).ConfigureAwait(false))
            {
                await StartAsync(given, skip: true, cancellation).ConfigureAwait(false);
            }
        }
        finally
        {
            _turn.Release();
            _ = RestartIfLostAsync();
        }
    }

    void ISubscriber.Receive(Wire.Message message)
    {
        Wire.WatchUpdate frame = message.BodyAsWatchUpdate();
        if (Volatile.Read(ref _reader) is not { } reader)
        {
            return;
        }
        Failure? failure = frame.Error is { } error ? Failure.Of(error) : reader.Learn(frame);
        WatchUpdate? update = failure == null ? reader.Add(frame) : null;
        lock (Connection.Gate)
        {
            if (failure != null)
            {
                Fail(failure);
            }
            else if (update != null && reader == _reader)
            {
                update.Position = Connection.Position with { Sequence = frame.Sequence };
                Arrived.Enqueue(Arrived.Count < WatchSubject.Window
                    ? update
                    : throw Failure.Malformed("more updates than a watch's window allows"));
                Announce();
            }
        }
    }

    void ISubscriber.Lose()
    {
        // A request to start is retried like any other.
        if (_reader == null)
        {
            return;
        }
        Unsubscribe();
        if (_isInDoubt)
        {
            Outdate();
        }
        _ = RestartIfLostAsync();
    }

    void ISubscriber.End(Failure reason) => Fail(reason);

    internal Task StartAsync(bool skip, CancellationToken cancellation) =>
        StartAsync(_parameters, skip || _position != null, cancellation);

    /// <summary>Gives rows the columns of the next update, which has arrived.</summary>
    internal void IncludeColumns(Rows rows)
    {
        lock (Connection.Gate)
        {
            Arrived.Peek().Added.AllColumns.ForEach(column => rows.ColumnOf(column.Component));
        }
    }

    private protected override WatchUpdate Take()
    {
        WatchUpdate update = Arrived.Dequeue();
        _position = update.Outdated ? null : update.Position;
        if (_reader != null)
        {
            Connection.Acknowledge(_id);
        }
        else
        {
            _ = RestartIfLostAsync();
        }
        return update;
    }

    private protected override void Stop()
    {
        if (_id is not 0 and uint id)
        {
            Unsubscribe();
            Connection.Post(new Call(new Request(WatchSubject.Stop(id))));
        }
    }

    private void Unsubscribe()
    {
        Connection.Subscribers.Remove(_id);
        (_id, _reader) = (0, null);
    }

    /// <summary>What has arrived is for other parameters, so nothing can resume from it.</summary>
    private void Outdate()
    {
        (_position, _isInDoubt) = (null, false);
        foreach (WatchUpdate update in Arrived)
        {
            update.Position = update.Position with { Epoch = 0 };
        }
    }

    /// <summary>It resumes from the last update, so it waits until all have been taken.</summary>
    private async Task RestartIfLostAsync()
    {
        await _turn.WaitAsync().ConfigureAwait(false);
        try
        {
            lock (Connection.Gate)
            {
                if (_id != 0 || Arrived.Count > 0 || HasEnded)
                {
                    return;
                }
            }
            await StartAsync(_parameters, skip: true, default).ConfigureAwait(false);
        }
        catch (EcsdException error)
        {
            lock (Connection.Gate)
            {
                Fail(error.Failure);
            }
        }
        finally
        {
            _turn.Release();
        }
    }

    /// <summary>False if no socket carries the watch, so that it must start afresh.</summary>
    private async Task<bool> RewatchAsync(Parameter[] parameters, CancellationToken cancellation)
    {
        uint id;
        lock (Connection.Gate)
        {
            id = HasEnded ? throw new InvalidOperationException("this watch has ended") : _id;
            _isInDoubt = true;
        }
        bool isDone = false;
        if (id != 0)
        {
            await Connection.RunAsync(
                new Call(new Request(WatchSubject.Change(id, parameters)))
                {
                    // Over a new socket it finds no watch, and does nothing.
                    Accepted = () =>
                    {
                        isDone = _id == id;
                        _parameters = isDone ? parameters : _parameters;
                        Outdate();
                    },
                    Refused = _ => _isInDoubt = false,
                },
                cancellation).ConfigureAwait(false);
        }
        lock (Connection.Gate)
        {
            if (!isDone)
            {
                Arrived.Clear();
                Outdate();
            }
            return isDone;
        }
    }

    private async Task StartAsync(
        Parameter[] parameters, bool skip, CancellationToken cancellation, int attempt = 1)
    {
        Call call;
        lock (Connection.Gate)
        {
            if (HasEnded)
            {
                return;
            }
            Connection.Post(call = Subscribe(parameters, skip));
        }
        try
        {
            await Connection.AwaitAsync(call, cancellation).ConfigureAwait(false);
        }
        catch (Exception error)
        {
            lock (Connection.Gate)
            {
                Stop();
            }
            if (attempt == MaxAttempts || error is not EcsdException { Code: ErrorCode.SchemaChanged })
            {
                throw;
            }
            await StartAsync(parameters, skip, cancellation, attempt + 1).ConfigureAwait(false);
        }
    }

    private Call Subscribe(Parameter[] parameters, bool skip)
    {
        uint id = _id = Connection.Subscribe(this);
        var request = new Request(_subject.Start(id, parameters, skip, _position));
        return new Call(request)
        {
            Accepted = () =>
            {
                if (_id == id)
                {
                    _parameters = parameters;
                    _reader = new UpdateReader(_subject.Selection, request, Connection.Pool);
                }
            },
        };
    }
}
