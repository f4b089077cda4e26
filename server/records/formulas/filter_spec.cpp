#include "records/formulas/filter_spec.hpp"

#include <algorithm>
#include <utility>

#include "records/formulas/expression_check.hpp"
#include "records/formulas/expression_codec.hpp"
#include "records/formulas/version_1_formulas.hpp"

namespace ecsd::records {

query::Filter FilterSpec::in(const world::World& world, world::WorldTime now) const& {
    return FilterSpec(*this).in(world, now);
}

query::Filter FilterSpec::in(const world::World& world, world::WorldTime now) && {
    query::Filter filter(world, now);
    for (const auto component : all_of) {
        filter.require(component);
    }
    for (const auto component : none_of) {
        filter.exclude(component);
    }
    filter.set_condition(std::move(condition));
    return filter;
}

void FilterSpec::write(ByteWriter& out) const {
    for (const auto* list : {&all_of, &none_of}) {
        out.count(list->size());
        for (const auto component : *list) {
            out.put(component);
        }
    }
    out.put(std::uint8_t{!condition.empty()});
    if (!condition.empty()) {
        write_expression(out, condition);
        out.text(text);
    }
}

FilterSpec FilterSpec::read(ByteReader& in, FormulaForm form) {
    FilterSpec spec;
    for (auto* list : {&spec.all_of, &spec.none_of}) {
        for (auto count = in.count(sizeof(ComponentId)); count > 0; --count) {
            list->push_back(in.get<ComponentId>());
        }
    }
    if (in.flag()) {
        spec.condition =
            form == FormulaForm::trees ? read_expression(in) : read_version_1_condition(in);
        spec.text = in.text();
    }
    return spec;
}

bool FilterSpec::fits(const Catalog& catalog) const {
    const auto is_stored = [&](ComponentId id) { return catalog.stores(id); };
    return std::ranges::all_of(all_of, is_stored) && std::ranges::all_of(none_of, is_stored) &&
           is_sound_condition(condition, catalog);
}

}  // namespace ecsd::records
