namespace Ecsd;

/// <summary>The descriptions that a client has fetched, by the names that it gave.</summary>
internal sealed class Catalog
{
    private const int MaxNames = 1 << 18;

    private readonly Dictionary<string, ComponentDescription> _bySpelling = [];

    /// <summary>By full name: the id that it first had, and the one last shown to the program.</summary>
    private readonly Dictionary<string, (uint First, uint Shown)> _ids = [];

    public ComponentDescription? Find(string spelling) => _bySpelling.GetValueOrDefault(spelling);

    public void Learn(string spelling, ComponentDescription component)
    {
        if (_bySpelling.Count == MaxNames)
        {
            Forget();
        }
        _bySpelling[spelling] = component;
        if (_ids.TryGetValue(component.Name, out (uint First, uint Shown) ids))
        {
            component.WasMigrated = ids.First != component.Id;
            component.IsNews = ids.Shown != component.Id;
        }
        else if (_ids.Count < MaxNames)
        {
            _ids[component.Name] = (component.Id, component.Id);
        }
    }

    /// <summary>The program has asked for these, so it knows what they are now.</summary>
    public void Show(IEnumerable<ComponentDescription> components)
    {
        Forget();
        foreach (ComponentDescription component in components)
        {
            if (_ids.TryGetValue(component.Name, out (uint First, uint Shown) ids))
            {
                _ids[component.Name] = (ids.First, component.Id);
            }
            Learn(component.Name, component);
        }
    }

    public void Forget() => _bySpelling.Clear();
}
