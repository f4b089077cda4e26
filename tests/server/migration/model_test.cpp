#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "server/migration/migrating_server.hpp"
#include "server/migration/schema_changer.hpp"

namespace ecsd::test::model_test {

using named::Holdings;

struct Modelled {
    Entity entity;
    Holdings holdings;
};

/// What a migration should come to.
struct Forecast {
    std::map<std::uint32_t, Modelled> entities;
    /// For the components that get a new id or go, by their name in the plan.
    std::map<std::string, Planned> plan;
    /// Their names before.
    std::set<std::string> disturbed;
    model::Handles first_lossy_entities;
    /// If it is not given, and so follows its components.
    bool template_loses = false;
};

/// A journaled store and its model, under random writes and migrations.
class Trial {
public:
    Trial(std::uint64_t seed, std::set<std::string>& seen) : random_(seed), seen_(seen) {
        replace_template();
    }

    void write() {
        const auto choice = entities_.size() < 8 ? 0 : random_.below(8);
        if (choice == 0) {
            const auto holdings = random_holdings();
            const auto count = 1 + random_.below(2U);
            note_spawned(server_.must_run({model::Spawn{count, columns(holdings)}}), holdings);
            return;
        }
        auto& [entity, holdings] = entities_.at(random_.pick(entities_).first);
        const model::Handles target{entity};
        if (choice < 4) {
            server_.must_run({model::Despawn{target}});
            entities_.erase(target[0].slot);
        } else if (choice == 4 && !holdings.empty()) {
            const auto name = random_.pick(holdings).first;
            server_.must_run({model::Remove{target, {server_.ref(name)}}});
            holdings.erase(name);
        } else {
            auto written = random_holdings();
            server_.must_run({model::Set{target, columns(written)}});
            written.merge(holdings);
            holdings = written;
        }
    }

    void migrate() {
        auto changed = changer_.change(schema_);
        Forecast forecast = predict(changed.schema);
        const auto before = schema_.fbs();
        const auto after = changed.schema.fbs();
        CAPTURE(before, after);
        auto migration = request_for(changed);
        forecast.template_loses &= std::ranges::none_of(
            migration.components, [](const Component& given) { return given.recipe != nullptr; });
        std::map<std::string, model::Ref> old_refs;
        for (const auto& component : schema_.components) {
            old_refs[component.name] = server_.ref(component.name);
        }
        check_refusals(migration, forecast);

        migration.allow_loss = !forecast.first_lossy_entities.empty() || forecast.template_loses;
        check_plan(server_.migrate(migration), forecast);
        schema_ = changed.schema;
        schema_.forget_hints();
        entities_ = forecast.entities;
        seen_.merge(changed.sorts);
        for (const auto& [name, ref] : old_refs) {
            CAPTURE(name);
            const auto frames = model::encode(model::Request{model::Query{{{ref}}}}, 0);
            const auto error = model::decode(server_.execute(frames)).error;
            REQUIRE(error.has_value() == forecast.disturbed.contains(name));
            REQUIRE((!error || error->code == ErrorCode::schema_changed));
        }
        const auto migrated = server_.fingerprint();
        const auto again = server_.migrate({parsed(after)});
        require_accepted(again.error);
        REQUIRE(again.plan.empty());
        REQUIRE(server_.fingerprint() == migrated);

        if (random_.one_in(3)) {
            replace_template();
        }
        const model::Spawn from_template{.count = 1, .from_template = server_.ref("Recipe")};
        note_spawned(server_.must_run({from_template}), schema_.recipe);
        check_values();
    }

    void snapshot() {
        server_.snapshot();
        server_.settle();
    }

    /// From each snapshot, and from the start.
    void check_replay(std::size_t snapshot_count) {
        server_.settle();
        auto files = disk_.files();
        auto snapshots = names_in(files, journal::snapshot_prefix);
        REQUIRE(snapshots.size() == snapshot_count);
        for (snapshots.emplace_back(); !snapshots.empty(); snapshots.pop_back()) {
            files.erase(snapshots.back());
            FakeDisk copy(files);
            MigratingServer recovered(copy);
            require_accepted(recovered.refusal);
            recovered.store.world().validate();
            REQUIRE(recovered.hash() == server_.hash());
            const auto& catalog = recovered.store.world().catalog();
            REQUIRE(catalog.id_bound() == server_.store.world().catalog().id_bound());
            for (const auto& component : schema_.components) {
                REQUIRE(recovered.ref(component.name).id == server_.ref(component.name).id);
            }
        }
    }

private:
    Holdings random_holdings() {
        Holdings holdings;
        for (const auto& component : schema_.components) {
            if (random_.one_in(3)) {
                holdings[component.name] = changer_.value(schema_, component);
            }
        }
        return holdings;
    }

    std::vector<model::Column> columns(const Holdings& holdings) const {
        std::vector<model::Column> result;
        for (const auto& [name, value] : holdings) {
            result.push_back(server_.column(name, schema_.json(*schema_.find(name), value)));
        }
        return result;
    }

    void note_spawned(const model::Reply& reply, const Holdings& holdings) {
        for (const Entity entity : reply.answers.at(0).entities()) {
            entities_[entity.slot] = {entity, holdings};
        }
    }

    void replace_template() {
        schema_.recipe = random_holdings();
        server_.must_run({model::Define{parsed(schema_.fbs())}});
    }

    std::set<std::string> disturbed_by(named::Schema after) const {
        const auto& old_values = schema_.enums.at("E");
        auto& values = after.enums.at("E");
        if (std::ranges::mismatch(old_values, values).in1 == old_values.end()) {
            values = old_values;
        }
        std::set<std::string> names;
        for (const auto& from : schema_.components) {
            const auto* to = after.successor_of(from.name);
            if (to == nullptr || to->sparse != from.sparse ||
                after.layout(*to) != schema_.layout(from)) {
                names.insert(from.name);
            }
        }
        return names;
    }

    /// Also converts the template in `after`.
    Forecast predict(named::Schema& after) const {
        Forecast forecast{.disturbed = disturbed_by(after)};
        for (const auto& [slot, modelled] : entities_) {
            auto& converted = forecast.entities[slot] = {modelled.entity};
            for (const auto& [name, value] : modelled.holdings) {
                named::Converter converter{schema_, after};
                const auto* to = after.successor_of(name);
                if (to != nullptr) {
                    converted.holdings[to->name] =
                        converter.component(*schema_.find(name), *to, value);
                }
                auto& planned = forecast.plan[to != nullptr ? to->name : name];
                planned.entities += forecast.disturbed.count(name);
                if ((to == nullptr || converter.has_lost) && planned.lossy_entities++ == 0) {
                    planned.first_lossy_entity = modelled.entity;
                    forecast.first_lossy_entities.push_back(modelled.entity);
                }
            }
        }
        after.recipe.clear();
        for (auto [name, value] : schema_.recipe) {
            const auto& from = *schema_.find(name);
            if (const auto* to = after.successor_of(name)) {
                if (value.number == static_cast<double>(from.capacity)) {
                    value.number = static_cast<double>(to->capacity);
                }
                named::Converter converter{schema_, after};
                after.recipe[to->name] = converter.component(from, *to, value);
                forecast.template_loses |= converter.has_lost;
            }
        }
        return forecast;
    }

    /// Gives what was edited, and few of the others.
    Migration request_for(const named::Changed& changed) {
        Migration migration{parsed(changed.schema.fbs()), changed.undefined};
        // A template has no value for a tag, and so none for what that becomes.
        const bool needs_template = changed.schema.recipe.size() != schema_.recipe.size() ||
                                    changed.sorts.contains("grow a tag");
        std::erase_if(migration.components, [&](const Component& component) {
            return !(component.recipe ? needs_template
                                      : changed.edited.contains(component.name.substr(2))) &&
                   !random_.one_in(4);
        });
        return migration;
    }

    void check_refusals(Migration migration, const Forecast& forecast) {
        const auto before = server_.fingerprint();
        if (!forecast.first_lossy_entities.empty()) {
            const auto error = server_.migrate(migration).error.value_or(Error{});
            CAPTURE(error.message);
            REQUIRE(error.code == ErrorCode::data_loss);
            REQUIRE(std::ranges::any_of(forecast.first_lossy_entities, [&](Entity entity) {
                return error.message.starts_with(to_string(entity) + " ");
            }));
            seen_.insert("loss");
        } else if (forecast.template_loses) {
            const auto error = server_.migrate(migration).error.value_or(Error{});
            REQUIRE_THAT(error.message, contains("the template g.Recipe would lose data"));
        } else if (!forecast.disturbed.empty()) {
            seen_.insert("no loss");
        }
        if (migration.undefine.empty() && !forecast.disturbed.empty()) {
            const auto frames =
                model::encode(model::Request{model::Define{migration.components}}, 0);
            const auto error = model::decode(server_.execute(frames)).error.value_or(Error{});
            REQUIRE_THAT(error.message, contains("--migrate"));
        }
        migration.dry_run = true;
        check_plan(server_.migrate(migration), forecast);

        migration.dry_run = false;
        migration.allow_loss = true;
        const model::Handles target{random_.pick(entities_).second.entity};
        migration.first = {model::Set{target, columns(random_holdings())},
                           model::Spawn{1, columns(random_holdings())}};
        migration.then = {model::Despawn{model::Handles{random_.pick(entities_).second.entity}},
                          model::Define{{{"Late"}}}, model::ExpectCount{.at_most = 0}};
        REQUIRE(server_.migrate(migration).error.value_or(Error{}).code ==
                ErrorCode::expectation_failed);
        REQUIRE(server_.fingerprint() == before);
    }

    static void check_plan(const MigrationReply& reply, const Forecast& forecast) {
        require_accepted(reply.error);
        const auto spelled = [](const std::map<std::string, Planned>& plan) {
            std::string text;
            for (const auto& [name, planned] : plan) {
                if (planned.entities + planned.lossy_entities > 0) {
                    text +=
                        fmt::format("{}: {} lose of {}, first {}\n", name, planned.lossy_entities,
                                    planned.entities, to_string(planned.first_lossy_entity));
                }
            }
            return text;
        };
        REQUIRE(spelled(reply.plan) == spelled(forecast.plan));
    }

    void check_values() const {
        REQUIRE(server_.store.world().entities().size() == entities_.size());
        REQUIRE(server_.store.world().catalog().size() == schema_.components.size() + 1);
        for (const auto& [slot, modelled] : entities_) {
            std::string expected;
            std::string stored;
            for (const auto& [name, value] : modelled.holdings) {
                expected +=
                    name + server_.respelled(name, schema_.json(*schema_.find(name), value));
            }
            for (const auto& [name, json] : server_.values(modelled.entity)) {
                stored += name + json;
            }
            REQUIRE(stored == expected);
        }
    }

    Random random_;
    std::set<std::string>& seen_;
    named::SchemaChanger changer_{random_};
    named::Schema schema_ = named::SchemaChanger::first_schema();
    /// By slot.
    std::map<std::uint32_t, Modelled> entities_;
    FakeDisk disk_;
    MigratingServer server_{disk_};
};

TEST_CASE("random migrations between random writes do what a model of names does") {
    std::set<std::string> seen;
    for (std::uint64_t seed = 1; seed <= 2; ++seed) {
        Trial trial(seed, seen);
        for (int round = 0; round < 16; ++round) {
            CAPTURE(seed, round);
            for (int i = 0; i < 6; ++i) {
                trial.write();
            }
            trial.migrate();
            if (round % 6 == 5) {
                trial.snapshot();
            }
        }
        trial.check_replay(2);
    }
    CAPTURE(seen);
    // Every sort of change that `SchemaChanger` has, and both outcomes.
    CHECK(seen.size() == 22);
}

TEST_CASE("values stay with their entities through many batches and two migrations in a request") {
    constexpr std::uint32_t count = 3000;
    const auto schema = [](const std::string& text) {
        return parsed(R"(include "ecsd.fbs"; )" + text);
    };
    FakeDisk disk;
    MigratingServer server(disk);
    server.must_run({model::Define{
        schema("struct N { n: int; pad: [long:12]; } table T { s: string; } table Odd {}")}});
    model::Column numbers{.component = server.ref("N"), .field = "n"};
    std::vector<model::Bytes> texts;
    for (std::uint32_t i = 0; i < count; ++i) {
        std::ranges::copy(model::bytes_of(i), std::back_inserter(numbers.data));
        texts.push_back(model::utf8(fmt::format("{:>60}", i)));
    }
    const auto all =
        server
            .must_run({model::Spawn{
                count, {model::column_of(server.ref("T"), texts), server.column("N", "{}")}}})
            .answers[0]
            .entities();
    // The first to lose data is then in the later table.
    server.must_run({model::Set{all, {numbers}},
                     model::Set{model::Handles{all[256], all[9]}, {server.column("Odd", "{}")}}});

    const auto narrow =
        server.migrate({schema("struct N { n: ubyte; }"), {}, false, true}).plan.at("N");
    CHECK((narrow.entities == count && narrow.lossy_entities == count - 256 &&
           narrow.first_lossy_entity == all[256]));

    const Migration out{
        schema("struct N (sparse) { n: long; pad: [long:12]; } table T (sparse) { s: string; }")};
    const Migration back{schema("struct N { n: short; } table T { s: string; }")};
    auto frames = back.encode(3'000'000);
    frames.insert(frames.begin(), std::move(out.encode(3'000'000).front()));
    require_accepted(model::decode(server.execute(frames)).error);
    CHECK(server.ref("N").revision == 3);
    server.store.world().validate();
    for (std::uint32_t i = 0; i < count; ++i) {
        auto values = server.values(all[i]);
        REQUIRE(values["N"] + values["T"] == fmt::format(R"({{"n":{0}}}{{"s":"{0:>60}"}})", i));
    }
    server.settle();
    FakeDisk copy(disk.files());
    CHECK(MigratingServer(copy).hash() == server.hash());
}

}  // namespace ecsd::test::model_test
