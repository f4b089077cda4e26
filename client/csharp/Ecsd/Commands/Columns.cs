using System.Collections;

namespace Ecsd;

/// <summary>
/// The components of a write: <c>new Columns { position, velocities, typeof(Enemy) }</c>. One
/// <see cref="Column"/> or <see cref="RowColumn"/> converts to this.
/// </summary>
public sealed class Columns : IEnumerable<Column>
{
    private readonly List<Column> _list = [];

    /// <summary>One column.</summary>
    public static implicit operator Columns(Column column) => new() { column };

    /// <summary>One column that was read.</summary>
    public static implicit operator Columns(RowColumn read) => new() { read };

    /// <summary>Any column. A later one is written over an earlier one.</summary>
    public void Add(Column column) =>
        _list.Add(column ?? throw new ArgumentNullException(nameof(column)));

    /// <summary>The same struct for every target.</summary>
    public void Add<T>(T value) where T : unmanaged => Add(Column.Of(value));

    /// <summary>A struct for each target.</summary>
    public void Add<T>(T[] values) where T : unmanaged => Add(Column.Each(values));

    /// <summary>A tag.</summary>
    public void Add(ComponentName tag) => Add(Column.Tag(tag));

    /// <inheritdoc/>
    public IEnumerator<Column> GetEnumerator() => _list.GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}
