#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <ecsd/document_type.hpp>
#include <ecsd/flat_hash_map.hpp>
#include <ecsd/result.hpp>

namespace ecsd {

enum class Dots : std::uint8_t { allowed, refused };

Result<void> check_identifier(std::string_view name, Dots dots);

/// Holds one description to `max_description_members`, and its defaults and initial values
/// together to `max_document_bytes`.
class DescriptionBudget {
public:
    Result<void> add_members(std::size_t count);
    Result<void> add_bytes(std::size_t count);

private:
    std::size_t members_ = 0;
    std::size_t bytes_ = 0;
};

/// Checks the types of one description, each once, however many fields share it.
class TypeChecker {
public:
    /// Returns how many structs deep `type` is.
    Result<std::size_t> check(const StructType& type, std::size_t depth);

    /// Its type and its hints. Returns how many structs deep it is.
    Result<std::size_t> check(const std::string& owner, const Field& field, std::size_t depth);

    /// Claims the name of a table or union, and checks those of its members.
    Result<void> claim_table(const std::string& name, const std::vector<std::string_view>& members);

    DescriptionBudget& budget() { return budget_; }

private:
    Result<void> check(const EnumType& type);
    Result<void> check_names(const std::string& owner, const std::vector<std::string_view>& names);

    template <class Type>
    Result<void> claim_name(const Type& type);

    FlatHashMap<const void*, std::size_t> heights_;
    FlatHashMap<std::string_view, std::variant<std::monostate, const StructType*, const EnumType*>>
        types_;
    DescriptionBudget budget_;
};

Result<void> check_document_type(const DocumentType& document, TypeChecker& types);

}  // namespace ecsd
