#include "inspector/plot/plot_axis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "base/failure.hpp"
#include "base/raw_bytes.hpp"
#include "base/text.hpp"
#include "spelling/component_path.hpp"
#include "types/field.hpp"

namespace ecsd::inspector {
namespace {

Result<Axis> axis_in(const Component& component, std::string_view path) {
    Component value = component;
    if (component.kind == ComponentKind::collection && component.element.structure) {
        value.kind = ComponentKind::value;
        value.layout = component.element.structure;
    }
    if (!value.layout) {
        return failure(ErrorCode::invalid_argument, "{} has no numbers to plot", component.name);
    }
    const auto field = follow_path(value, path);
    ECSD_TRY(field);
    if ((!is_integer(field->type) && !is_float(field->type)) || field->length != 0 ||
        field->enumeration) {
        return failure(ErrorCode::invalid_argument, "{} of {} is not a number", in_quotes(path),
                       component.name);
    }
    const auto dot = path.rfind('.');
    const auto holder = follow_path(value, path.substr(0, dot == std::string_view::npos ? 0 : dot));
    ECSD_TRY(holder);
    return Axis{&component, *field, holder->structure.get()};
}

/// A conversion that stops at the ends of the range.
template <class T>
T nearest(double number) {
    using Limits = std::numeric_limits<T>;
    const auto least = static_cast<double>(Limits::lowest());
    const auto most = static_cast<double>(Limits::max());
    return number <= least  ? Limits::lowest()
           : number >= most ? Limits::max()
                            : static_cast<T>(number);
}

}  // namespace

Result<Axis> Axis::find(const Catalog& catalog, std::string_view text) {
    const auto named = split_component_path(catalog, text);
    ECSD_TRY(named);
    return axis_in(*named->component, named->path);
}

std::optional<Axis> Axis::along(const Component& collection) const {
    if (component->kind == ComponentKind::collection) {
        return component == &collection ? std::optional(*this) : std::nullopt;
    }
    if (collection.kind != ComponentKind::collection) {
        return std::nullopt;
    }
    const auto axis = axis_in(collection, field.name.substr(field.name.rfind('.') + 1));
    return axis ? std::optional(*axis) : std::nullopt;
}

double Axis::read(std::span<const std::byte> bytes) const {
    return visit_number(field.type, [&]<class T>(T) {
        return static_cast<double>(load<T>(bytes.data() + field.offset));
    });
}

std::string Axis::between(double least, double most) const {
    return visit_number(field.type, [&]<class T>(T) {
        if constexpr (std::is_integral_v<T>) {
            least = std::floor(least);
            most = std::ceil(most);
        }
        return fmt::format("{0}.{1} >= {2} and {0}.{1} <= {3}", component->name, field.name,
                           +nearest<T>(least), +nearest<T>(most));
    });
}

}  // namespace ecsd::inspector
