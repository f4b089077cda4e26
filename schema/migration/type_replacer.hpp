#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <ecsd/document_type.hpp>

namespace ecsd {

/// Rebuilds descriptions around new definitions of the types that they use.
class TypeReplacer {
public:
    /// Every type that it defines or uses, and its own under its `was` too.
    void add(const Component& component);
    void add(const EnumType& type);

    Component apply(Component dependent);

private:
    /// A table or union, with the document that its fields refer into.
    struct Table {
        std::shared_ptr<const DocumentType> document;
        const TableType* type = nullptr;
        bool is_union = false;
        /// It stands for a tag, text or collection.
        const Component* declared_as = nullptr;
    };

    struct Replacement {
        /// The type of a struct or enum.
        Field value{};
        Table table{};
    };

    const Replacement* find(const std::string& name) const;
    /// Returns whether anything changed.
    bool replace(Field& field);
    void replace(TableField& field);
    Table replaced(const Table& table) const;
    DocumentType rebuilt(const std::shared_ptr<const DocumentType>& document);

    std::map<std::string, Replacement, std::less<>> by_name_;
    std::map<std::string, Replacement, std::less<>> by_old_name_;
    /// The dependents' own structs: null for those that stay as they are.
    std::map<std::string, std::shared_ptr<const StructType>, std::less<>> rebuilt_;
};

}  // namespace ecsd
