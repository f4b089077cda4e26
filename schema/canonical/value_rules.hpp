#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <ecsd/component.hpp>
#include <ecsd/entity.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

/// What must happen to a client's bytes before they are stored, so that equal values have equal
/// bytes and every client can read them. Most components, being plain numbers, need nothing.
class ValueRules {
public:
    /// For values of this field's type, which must outlive the rules. Its offset is ignored.
    explicit ValueRules(const Field& field);

    bool empty() const noexcept { return rules_.empty(); }

    /// Zeroes padding, makes booleans 0 or 1, checks enums, and puts `planned` handles in place
    /// of pending ones.
    Result<void> apply(std::span<std::byte> values, std::span<const Entity> planned) const;

    /// The same for one value. Its error does not say which.
    Result<void> apply_to_one(std::byte* value, std::span<const Entity> planned) const;

private:
    struct Rule {
        enum class Kind : std::uint8_t { padding, boolean, enumeration, handle };

        Kind kind;
        std::uint32_t offset;
        /// Of the padding, or of the whole array if the field is one.
        std::uint32_t size;
        const EnumType* enumeration = nullptr;
    };

    void add(const Field& field, std::uint32_t offset);
    void add(const StructType& type, std::uint32_t offset);
    static Result<void> apply(const Rule& rule, std::byte* bytes, std::span<const Entity> planned);

    std::uint32_t value_bytes_;
    std::vector<Rule> rules_;
};

}  // namespace ecsd
