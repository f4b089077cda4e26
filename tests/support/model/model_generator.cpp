#include <algorithm>
#include <array>
#include <utility>

#include "model_choices.hpp"
#include "model_components.hpp"
#include "model_player.hpp"

namespace ecsd::model {
namespace {

/// Makes the commands of one request, in order.
class Generator : private Choices {
public:
    Generator(test::Random& source, const World& start, std::uint32_t planned, bool growing)
        : Choices(source, start, planned), growing_(growing) {}

    bool has_components() const { return !components.empty(); }

    Define define() {
        const auto& samples = sample_components();
        Define command;
        for (int left = components.empty() ? 4 : 1 + random.below(2); left > 0; --left) {
            const bool is_new = components.size() < samples.size() && !random.one_in(5);
            Component component = is_new ? samples[components.size()] : random.pick(samples);
            if (std::ranges::count(components, component.name, &Component::name) == 0) {
                components.push_back(component = samples[components.size()]);
            } else if (random.one_in(8)) {
                component.sparse = !component.sparse;
            }
            command.components.push_back(std::move(component));
        }
        return command;
    }

    Spawn spawn(std::uint32_t count) {
        Spawn command{count, columns(count, false)};
        if (count < 8 && random.one_in(2)) {
            command.names = new_names(count);
        }
        spawned_ += count;
        return command;
    }

    Command other() {
        const bool skip = random.one_in(2);
        switch (random.below(growing_ ? 16 : 20)) {
            case 0:
                return define();
            case 1:
                return random.one_in(2) ? Command{Hash{}} : Command{describe()};
            case 2:
            case 3:
            case 4:
            case 5:
                return set(skip);
            case 6:
                return Remove{target(skip), refs(3), skip};
            case 7:
            case 8:
                return rename(skip);
            case 9:
            case 10:
                return Get{target(skip), selection(skip ? 2 : random.below(2U)), skip};
            case 11:
            case 12:
            case 13:
                return query();
            case 14:
                return expectation();
            default:
                return despawn(skip);
        }
    }

private:
    Handles handles(bool skip) {
        Handles list;
        for (int left = random.below(6); left > 0; --left) {
            if (skip ? random.one_in(4) : random.one_in(40)) {
                list.push_back(bad_entity());
            } else if (!list.empty() && random.one_in(5)) {
                list.push_back(random.pick(list));
            } else if (spawned_ > 0 && random.one_in(3)) {
                list.push_back(pending_entity(blunder() ? spawned_ : random.below(spawned_)));
            } else if (!world.entities.empty()) {
                list.push_back(live_entity());
            }
        }
        return list;
    }

    /// Entities in neighbouring slots, which are often in neighbouring rows.
    Handles stretch() {
        Handles list;
        auto left = random.below(world.entities.size() / 2 + 2);
        for (auto at = world.entities.find(live_entity()); at != world.entities.end() && left > 0;
             ++at, --left) {
            if (!random.one_in(300)) {
                list.push_back(at->first);
            }
        }
        if (random.one_in(4)) {
            std::ranges::reverse(list);
        }
        return list;
    }

    Target list_target(bool skip) {
        if (spawned_ > 0 && random.one_in(3)) {
            const auto first = random.below(spawned_);
            return SpawnRange{first, blunder() ? spawned_ + 1 : random.below(spawned_ - first + 1)};
        }
        if (!world.names.empty() && random.one_in(4)) {
            Names names(random.below(4U));
            std::ranges::generate(
                names, [&] { return skip && random.one_in(3) ? any_name() : used_name(); });
            return names;
        }
        return handles(skip);
    }

    Target target(bool skip) {
        if (random.one_in(5)) {
            return filter();
        }
        return random.one_in(5) ? stretch() : list_target(skip);
    }

    static std::size_t size_of(const Target& target) {
        if (const auto* range = std::get_if<SpawnRange>(&target)) {
            return range->count;
        }
        if (const auto* names = std::get_if<Names>(&target)) {
            return names->size();
        }
        const auto* list = std::get_if<Handles>(&target);
        return list != nullptr ? list->size() : 1;
    }

    std::vector<Column> columns(std::size_t count, bool must_be_uniform) {
        std::vector<Column> list(random.one_in(20) ? 0 : 1 + random.below(4U));
        std::ranges::generate(list, [&] { return column(count, must_be_uniform); });
        return list;
    }

    Names new_names(std::size_t count) {
        Names names(blunder() ? count + 1 : count);
        for (std::size_t i = 0; i < std::min<std::size_t>(names.size(), 6); ++i) {
            names[i] = blunder() ? "12v3" : any_name();
            if (random.one_in(4) || (world.names.contains(names[i]) && !random.one_in(8))) {
                names[i].clear();
            }
        }
        return names;
    }

    Selection selection(std::size_t most_required) {
        return {refs(most_required), refs(3), random.one_in(2), random.one_in(2)};
    }

    Describe describe() {
        Names names(random.below(3U));
        std::ranges::generate(names,
                              [&] { return blunder() ? "Missing" : random.pick(components).name; });
        return {names};
    }

    Set set(bool skip) {
        Set command{.target = target(skip), .skip = skip};
        command.columns =
            columns(size_of(command.target), std::holds_alternative<Filter>(command.target));
        const auto is_field = [](const Column& part) { return !part.field.empty(); };
        // Few targets all have a component, so a field without `skip` is mostly refused.
        command.skip |= std::ranges::any_of(command.columns, is_field) && !random.one_in(4);
        return command;
    }

    Rename rename(bool skip) {
        if (world.names.size() > 1 && random.one_in(3)) {
            const Names pair{used_name(), used_name()};
            return {pair, {pair[1], pair[0]}, skip};
        }
        const auto whom = blunder() ? Target{Filter{}} : list_target(skip);
        return {whom, new_names(size_of(whom)), skip};
    }

    Despawn despawn(bool skip) {
        if (!growing_ && random.one_in(12)) {
            return {Filter{}, skip};
        }
        return {growing_ && !random.one_in(8) ? Target{handles(skip)} : target(skip), skip};
    }

    Query query() {
        Query command{filter()};
        if (!random.one_in(3)) {
            command.selection = selection(1);
        }
        if (random.one_in(3)) {
            command.offset = random.below(world.entities.size() / 4 + 2);
        }
        if (random.one_in(3)) {
            command.limit = static_cast<std::int64_t>(random.below(world.entities.size() / 4 + 2));
        }
        return command;
    }

    Command expectation() {
        if (random.one_in(2)) {
            return Expect{list_target(false), random.one_in(2) ? filter() : Filter{}};
        }
        return ExpectCount{filter(), random.below(2U), random.one_in(4) ? random.below(20) : -1};
    }

    bool growing_;
    std::uint32_t spawned_ = 0;
};

}  // namespace

Request random_request(test::Random& random, const World& world, std::size_t wanted_entities) {
    const bool growing = world.entities.size() < wanted_entities;
    // The spawns come first, since a field may refer to a later one.
    std::vector<std::optional<std::uint32_t>> spawns(random.below(6U));
    std::uint32_t planned = 0;
    for (auto& count : spawns) {
        if (random.one_in(growing ? 4 : 12)) {
            const bool is_bulk = growing && random.one_in(6);
            count = static_cast<std::uint32_t>(random.below(is_bulk ? wanted_entities + 1 : 6));
            planned += *count;
        }
    }
    Generator generator(random, world, planned, growing);
    Request request;
    if (!generator.has_components()) {
        request.emplace_back(generator.define());
    }
    for (const auto count : spawns) {
        request.push_back(count ? Command{generator.spawn(*count)} : generator.other());
    }
    return request;
}

}  // namespace ecsd::model
