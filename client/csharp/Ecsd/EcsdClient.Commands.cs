namespace Ecsd;

// Each of a batch's commands, as a request of its own.
public sealed partial class EcsdClient
{
    /// <inheritdoc cref="Batch.Get(Targets, Selection, bool, bool)"/>
    public Task<Rows> GetAsync(
        Targets targets, Selection selection, bool skip = false, bool dependents = false,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Get(targets, selection, skip, dependents), cancellation);

    /// <inheritdoc cref="Batch.Get{T}"/>
    public Task<T> GetAsync<T>(
        Targets entity, ComponentName component = default,
        CancellationToken cancellation = default) where T : unmanaged =>
        RunAsync(batch => batch.Get<T>(entity, component), cancellation);

    /// <inheritdoc cref="Batch.Query"/>
    public Task<Rows> QueryAsync(
        Selection selection, Filter? filter = null, string? orderBy = null, long offset = 0,
        long? limit = null, Parameters? parameters = null,
        CancellationToken cancellation = default) =>
        RunAsync(
            batch => batch.Query(selection, filter, orderBy, offset, limit, parameters), cancellation);

    /// <inheritdoc cref="Batch.Count"/>
    public Task<long> CountAsync(
        Filter? filter = null, CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Count(filter), cancellation);

    /// <inheritdoc cref="Batch.Aggregate"/>
    public Task<Groups> AggregateAsync(
        string aggregates, Filter? filter = null, string? by = null, Parameters? parameters = null,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Aggregate(aggregates, filter, by, parameters), cancellation);

    /// <inheritdoc cref="Batch.Spawn"/>
    public Task<Entity> SpawnAsync(
        Columns? columns = null, string? name = null, string? template = null, TimeSpan? ttl = null,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Spawn(columns, name, template, ttl), cancellation);

    /// <inheritdoc cref="Batch.SpawnMany"/>
    public Task<Entity[]> SpawnManyAsync(
        int count, Columns? columns = null, IEnumerable<string>? names = null,
        string? template = null, TimeSpan? ttl = null, CancellationToken cancellation = default) =>
        RunAsync(batch => batch.SpawnMany(count, columns, names, template, ttl), cancellation);

    /// <inheritdoc cref="Batch.Set(Targets, Columns, bool)"/>
    public Task<Applied> SetAsync(
        Targets targets, Columns columns, bool skip = false,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Set(targets, columns, skip), cancellation);

    /// <inheritdoc cref="Batch.Set{T}"/>
    public Task<Applied> SetAsync<T>(
        Targets targets, T value, bool skip = false,
        CancellationToken cancellation = default) where T : unmanaged =>
        RunAsync(batch => batch.Set(targets, value, skip), cancellation);

    /// <inheritdoc cref="Batch.Update"/>
    public Task<Applied> UpdateAsync(
        Targets targets, string assignments, Parameters? parameters = null, bool skip = false,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Update(targets, assignments, parameters, skip), cancellation);

    /// <inheritdoc cref="Batch.Remove(Targets, ComponentName, bool)"/>
    public Task<Applied> RemoveAsync(
        Targets targets, ComponentName component, bool skip = false,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Remove(targets, component, skip), cancellation);

    /// <inheritdoc cref="Batch.Remove(Targets, IEnumerable{ComponentName}, bool)"/>
    public Task<Applied> RemoveAsync(
        Targets targets, IEnumerable<ComponentName> components, bool skip = false,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Remove(targets, components, skip), cancellation);

    /// <inheritdoc cref="Batch.Despawn"/>
    public Task<Applied> DespawnAsync(
        Targets targets, bool skip = false, CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Despawn(targets, skip), cancellation);

    /// <inheritdoc cref="Batch.Rename(Targets, string, bool)"/>
    public Task<Applied> RenameAsync(
        Targets entity, string name, bool skip = false, CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Rename(entity, name, skip), cancellation);

    /// <inheritdoc cref="Batch.Rename(Targets, IEnumerable{string}, bool)"/>
    public Task<Applied> RenameAsync(
        Targets targets, IEnumerable<string> names, bool skip = false,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Rename(targets, names, skip), cancellation);

    /// <inheritdoc cref="Batch.SetTtl"/>
    public Task<Applied> SetTtlAsync(
        Targets targets, TimeSpan? ttl, bool skip = false,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.SetTtl(targets, ttl, skip), cancellation);

    /// <inheritdoc cref="Batch.Push"/>
    public Task<Applied> PushAsync(
        Targets targets, Column elements, int? keep = null, bool skip = false,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Push(targets, elements, keep, skip), cancellation);

    /// <inheritdoc cref="Batch.Insert"/>
    public Task<Applied> InsertAsync(
        Targets targets, int index, Column element, bool skip = false,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Insert(targets, index, element, skip), cancellation);

    /// <inheritdoc cref="Batch.SetAt"/>
    public Task<Applied> SetAtAsync(
        Targets targets, int index, Column element, bool skip = false,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.SetAt(targets, index, element, skip), cancellation);

    /// <inheritdoc cref="Batch.EraseValue"/>
    public Task<Applied> EraseValueAsync(
        Targets targets, Column element, bool skip = false,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.EraseValue(targets, element, skip), cancellation);

    /// <inheritdoc cref="Batch.EraseAt"/>
    public Task<Applied> EraseAtAsync(
        Targets targets, ComponentName collection, int index, bool skip = false,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.EraseAt(targets, collection, index, skip), cancellation);

    /// <inheritdoc cref="Batch.Trim"/>
    public Task<Applied> TrimAsync(
        Targets targets, ComponentName collection, int length, bool skip = false,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Trim(targets, collection, length, skip), cancellation);

    /// <inheritdoc cref="Batch.Clear"/>
    public Task<Applied> ClearAsync(
        Targets targets, ComponentName collection, bool skip = false,
        CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Clear(targets, collection, skip), cancellation);

    /// <inheritdoc cref="Batch.Pop"/>
    public Task<Rows> PopAsync(
        Targets targets, ComponentName collection, int count = 1, bool newest = false,
        bool skip = false, CancellationToken cancellation = default) =>
        RunAsync(batch => batch.Pop(targets, collection, count, newest, skip), cancellation);

    /// <inheritdoc cref="Batch.WriteLog"/>
    public Task<bool> WriteLogAsync(
        string text, LogLevel level = LogLevel.Info, CancellationToken cancellation = default) =>
        RunAsync(batch => batch.WriteLog(text, level), cancellation);
}
