#pragma once

#include <span>
#include <string>
#include <vector>

#include <ecsd/column.hpp>
#include <ecsd/component.hpp>

namespace bench {

/// A struct of one field, which has the attributes.
inline ecsd::Component one_field(const std::string& name, const std::string& field,
                                 ecsd::FieldType type, const ecsd::Attributes& attributes = {}) {
    return {name, ecsd::ComponentKind::value, false,
            ecsd::make_struct(name, {{.name = field, .type = type, .attributes = attributes}})};
}

/// A value of such a struct for each entity. It views them.
template <class T>
ecsd::Column column_of(const std::string& name, const std::vector<T>& values) {
    return ecsd::Column::each(name, std::as_bytes(std::span{values}));
}

}  // namespace bench
