#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ecsd {

enum class ComponentId : std::uint32_t {};

enum class FieldType : std::uint8_t {
    boolean = 0,
    int8 = 1,
    uint8 = 2,
    int16 = 3,
    uint16 = 4,
    int32 = 5,
    uint32 = 6,
    int64 = 7,
    uint64 = 8,
    float32 = 9,
    float64 = 10,
    handle = 11,
    structure = 12,
};

struct EnumValue {
    std::string name;
    /// The value, or the mask of a bit flag. Above 2^63 it wraps, as two's complement does.
    std::int64_t value = 0;
    /// A hint for a migration, which the server does not keep: its name before a rename.
    std::string was{};

    friend bool operator==(const EnumValue&, const EnumValue&) = default;
};

struct EnumType {
    std::string name;
    FieldType underlying = FieldType::int32;
    bool bit_flags = false;
    /// In ascending order.
    std::vector<EnumValue> values;

    friend bool operator==(const EnumType&, const EnumType&) = default;
};

/// What a schema says of a field or a component beyond its layout, as names and values. The value
/// of `hash` may be `fnv1a_32`; `key` has none, so its value is empty.
using Attributes = std::map<std::string, std::string, std::less<>>;

struct StructType;

struct Field {
    std::string name;
    FieldType type = FieldType::boolean;
    std::uint32_t offset = 0;
    /// The length of a fixed array, or 0 for a single value.
    std::uint32_t length = 0;
    /// Set when `type` is `structure`.
    std::shared_ptr<const StructType> structure{};
    /// Set when an integer holds an enum.
    std::shared_ptr<const EnumType> enumeration{};

    // Hints for a migration, which the server does not keep.
    /// Its name before a rename.
    std::string was{};
    /// Its first value if it is new; empty for zeros.
    std::vector<std::byte> init{};

    Attributes attributes{};

    /// The bytes of one value; an array has `length` of them.
    std::uint32_t element_size() const;
    std::uint32_t size() const { return element_size() * (length == 0 ? 1 : length); }
    std::uint32_t alignment() const;
};

/// A struct in FlatBuffers' layout, which is also that of a plain C++ struct.
struct StructType {
    std::string name;
    std::uint32_t size = 0;
    std::uint32_t alignment = 1;
    /// In the order of their offsets.
    std::vector<Field> fields;
};

enum class ComponentKind : std::uint8_t {
    tag = 0,
    value = 1,
    text = 2,
    collection = 3,
    document = 4,
    entity_template = 5,
};

enum class CollectionKind : std::uint8_t {
    queue = 0,
    fixed_ring = 1,
    fixed_list = 2,
    list = 3,
    array_ring = 4,
};

struct DocumentType;  // In <ecsd/document_type.hpp>.
struct Recipe;        // In <ecsd/recipe.hpp>.

/// Describes one component type: enough to read and write its values with no generated code.
/// Templates share their names and ids with components, and so are described the same way.
struct Component {
    /// The full name, such as `game.Position`.
    std::string name;
    ComponentKind kind = ComponentKind::tag;
    bool sparse = false;
    /// A value component's struct, which has the component's name.
    std::shared_ptr<const StructType> layout{};

    /// For a collection: its vector's name, and the type of an element. For text: its string's
    /// name, and `uint8`.
    Field element{};
    CollectionKind collection = CollectionKind::queue;
    /// The size of a fixed collection, or the default length of an array ring.
    std::uint32_t capacity = 0;
    std::shared_ptr<const DocumentType> document{};
    /// For a template.
    std::shared_ptr<const Recipe> recipe{};
    /// A hint for a migration, which the server does not keep: its full name before a rename.
    std::string was{};

    // The server sets these three.
    ComponentId id{};
    std::uint32_t revision = 0;
    /// The name without its namespace, or empty if that means an earlier component.
    std::string short_name{};

    /// Those that have no member of their own, as `sparse` has.
    Attributes attributes{};
    /// A hint, which the server does not keep. The component and its fields lose the attributes
    /// named here unless they are given them, and keep any other that they have in the world.
    std::vector<std::string> known_attributes{};

    /// The bytes of a value component's struct; 0 for any other kind.
    std::uint32_t size() const { return layout ? layout->size : 0; }

    /// Whether its values differ in size.
    bool is_variable() const {
        return kind == ComponentKind::text || kind == ComponentKind::collection ||
               kind == ComponentKind::document;
    }

    bool is(CollectionKind which) const {
        return kind == ComponentKind::collection && collection == which;
    }
};

/// Lays fields out as FlatBuffers does, and so sets their offsets. An `alignment` above the
/// fields' own acts as `force_align`.
std::shared_ptr<const StructType> make_struct(std::string name, std::vector<Field> fields,
                                              std::uint32_t alignment = 1);

}  // namespace ecsd
