// Random files go into random worlds, and a model that works on text says what must come of each.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "client/cli/upsert/shop.hpp"
#include "support/catch.hpp"
#include "support/optimised.hpp"
#include "support/random.hpp"

namespace ecsd::test::model_test {

/// A row has `Cells` too. It may also give `@entity` and `@template`, and `false` for a tag.
using File = std::vector<Cells>;

const std::map<std::string, Cells>& struct_zeros() {
    static const std::map<std::string, Cells> zeros{
        {"Item", {{"Item.id", "0"}, {"Item.price", "0"}, {"Item.weight", "0.0"}}},
        {"Box", {{"Box.min.x", "0"}, {"Box.min.y", "0.0"}}},
        {"Link", {{"Link.to", "null"}, {"Link.note", "0"}}}};
    return zeros;
}

std::string json_text(const std::string& text) {
    return '"' + text + '"';
}

std::string bare(const std::string& json) {
    return json.starts_with('"') ? json.substr(1, json.size() - 2) : json;
}

std::string cell(const Cells& cells, const std::string& column, const std::string& absent = "") {
    const auto found = cells.find(column);
    return found != cells.end() ? found->second : absent;
}

std::string component_of(const std::string& column) {
    return column.substr(0, column.find('.'));
}

std::optional<Entity> holder(const Contents& world, const std::string& column,
                             const std::string& value) {
    for (const auto& [entity, cells] : world) {
        if (cell(cells, column) == value) {
            return entity;
        }
    }
    return std::nullopt;
}

std::string json_of(const Cells& row) {
    std::vector<std::string> members;
    std::map<std::string, std::vector<std::string>> fields;
    std::vector<std::string> components;
    for (const auto& [column, value] : row) {
        const auto last = column.substr(column.find_last_of(".@") + 1);
        auto& list = column[0] == '@' ? members
                     : last == column ? components
                                      : fields[component_of(column)];
        list.push_back(fmt::format(R"("{}":{})", last, column == "Enemy" ? "{}" : value));
    }
    for (const auto& [name, list] : fields) {
        const auto object = fmt::format("{{{}}}", fmt::join(list, ","));
        components.push_back(json_text(name) + ':' +
                             (name == "Box" ? R"({"min":)" + object + '}' : object));
    }
    members.push_back(fmt::format(R"("components":{{{}}})", fmt::join(components, ",")));
    return fmt::format("{{{}}}\n", fmt::join(members, ","));
}

std::string text_of(const File& file, bool is_sheet) {
    std::string text;
    std::set<std::string> columns{"@name"};
    for (const Cells& row : file) {
        text += is_sheet ? "" : json_of(row);
        for (const auto& [column, value] : row) {
            columns.insert(column);
        }
    }
    if (!is_sheet) {
        return text;
    }
    std::vector<std::vector<std::string>> lines(file.size() + 1);
    for (const auto& column : columns) {
        lines[0].push_back(column.substr(column[0] == '@' ? 1 : 0));
        for (std::size_t row = 0; row < file.size(); ++row) {
            const auto json = cell(file[row], column);
            lines[row + 1].push_back(json.starts_with('[') ? json_text(json) : bare(json));
        }
    }
    for (const auto& line : lines) {
        text += fmt::format("{}\n", fmt::join(line, ","));
    }
    return text;
}

class Model {
public:
    Model(Contents world, const File& file, std::string key)
        : before(std::move(world)), after(before), file_(file), key_(std::move(key)) {
        is_refused = !match() || !write() || !keeps_rules();
    }

    /// The column by which a row is matched.
    std::string way_of(const Cells& row) const {
        return row.contains(key_) ? key_ : row.contains("@name") ? "@name" : "@entity";
    }

    Contents before;
    /// An entity that is added has a handle that no test reaches.
    Contents after;
    std::vector<Entity> entities;
    bool is_refused;

private:
    bool match() {
        bool is_foreign = false;
        bool uses_handles = false;
        for (const Cells& row : file_) {
            const auto way = way_of(row);
            const auto handle = parse_entity(bare(cell(row, "@entity")));
            auto entity = way == "@entity" ? handle : holder(before, way, row.at(way));
            if (way == "@entity") {
                uses_handles = true;
                if (!handle || !before.contains(*handle) || before.at(*handle).contains("@name")) {
                    return false;
                }
            }
            is_foreign = is_foreign || (handle && handle != entity);
            entities.push_back(entity.value_or(
                Entity{1'000'000 + static_cast<std::uint32_t>(entities.size()), 1}));
        }
        const auto gives_key = [&](const Cells& row) { return row.contains(key_); };
        return !(is_foreign && uses_handles) && all_differ(file_, "@name") &&
               all_differ(file_, "@entity") &&
               std::set(entities.begin(), entities.end()).size() == file_.size() &&
               (key_.empty() || std::ranges::any_of(file_, gives_key));
    }

    bool write() {
        for (std::size_t row = 0; row < file_.size(); ++row) {
            Cells& cells = after[entities[row]];
            if (!before.contains(entities[row]) && file_[row].contains("@template")) {
                cells = {{"Box.min.x", "7"},
                         {"Box.min.y", "0.0"},
                         {"Bag", R"({"items":[9]})"},
                         {"Enemy", "true"}};
            }
            for (const auto& [column, value] : file_[row]) {
                write_cell(cells, column, value);
            }
        }
        // Names mean what they mean afterwards.
        for (std::size_t row = 0; row < file_.size(); ++row) {
            if (file_[row].contains("Link.to") && !link(row)) {
                return false;
            }
        }
        return true;
    }

    static void write_cell(Cells& cells, const std::string& column, const std::string& value) {
        if (const auto zeros = struct_zeros().find(component_of(column));
            zeros != struct_zeros().end()) {
            cells.insert(zeros->second.begin(), zeros->second.end());
        }
        if (value == "false") {
            cells.erase(column);
        } else if (value.starts_with('[')) {
            const bool overflows = column == "Ring" && value == "[1,2,3]";
            cells[column] = fmt::format(R"({{"items":{}}})", overflows ? "[2,3]" : value);
        } else if (column != "@entity" && column != "@template") {
            cells[column] = column == "@ttl" ? "some" : value;
        }
    }

    bool link(std::size_t row) {
        const auto& written = file_[row].at("Link.to");
        const auto held =
            before.contains(entities[row]) ? cell(before.at(entities[row]), "Link.to") : "";
        auto& stored = after[entities[row]]["Link.to"];
        if (written == "null") {
            const auto target = parse_entity(bare(held));
            stored = target && !before.contains(*target) ? held : written;
            return true;
        }
        auto target = holder(after, "@name", written);
        for (std::size_t other = 0; other < file_.size(); ++other) {
            target = cell(file_[other], "@entity") == written ? entities[other] : target;
        }
        stored = target ? json_text(to_string(*target)) : written;
        return target || written == held;
    }

    static bool all_differ(const File& rows, const std::string& column) {
        std::set<std::string> seen;
        return std::ranges::all_of(rows, [&](const Cells& cells) {
            return !cells.contains(column) || seen.insert(cells.at(column)).second;
        });
    }

    bool keeps_rules() const {
        File all;
        for (const auto& [entity, cells] : after) {
            all.push_back(cells);
        }
        return all_differ(all, "@name") && all_differ(all, "Item.id") && all_differ(all, "Email") &&
               !holder(after, "Item.price", "-1");
    }

    const File& file_;
    std::string key_;
};

class FileMaker {
public:
    FileMaker(Random& random, const Contents& world, const UpsertFlags& flags)
        : random_(random), world_(world), flags_(flags) {}

    File make() {
        File file(1 + random_.below(4U));
        for (Cells& row : file) {
            identify(row);
            add_values(row);
        }
        for (Cells& row : file) {
            if (random_.one_in(3)) {
                row["Link.to"] = reference(random_.pick(file));
            }
        }
        if (file.size() > 1 && random_.one_in(3)) {
            const auto* column = flags_.key.empty() ? "Item.id" : "@name";
            if (file[0].contains(column) && file[1].contains(column)) {
                std::swap(file[0][column], file[1][column]);
            }
        }
        return file;
    }

private:
    std::string one_of(const std::vector<std::string>& values) { return random_.pick(values); }

    std::string fresh(const std::string& column) {
        const auto number = std::to_string(random_.below(60));
        return column == "Item.id" ? number : json_text((column == "Email" ? "e" : "n") + number);
    }

    /// Mostly as an export of an entity would, or else as a new one.
    void identify(Cells& row) {
        if (!world_.empty() && !random_.one_in(3)) {
            const auto& [entity, cells] = random_.pick(world_);
            for (const auto* column : {"@name", "Item.id", "Email", "Link.to", "Label"}) {
                if (cells.contains(column) && !random_.one_in(column[0] == '@' ? 20 : 4)) {
                    row[column] = cells.at(column);
                }
            }
            if (!row.contains("@name") || random_.one_in(3)) {
                row["@entity"] =
                    json_text(to_string(random_.one_in(15) ? random_.pick(world_).first : entity));
            }
            if (row.contains(flags_.key) && random_.one_in(5)) {
                row["@name"] = fresh("@name");
            }
            return;
        }
        for (const auto* column : {"@name", "Item.id", "Email"}) {
            if (!random_.one_in(8)) {
                row[column] = fresh(column);
            }
        }
        row["Label"] = json_text("fresh");
    }

    void add_values(Cells& row) {
        const std::map<std::string, std::vector<std::string>> choices{
            {"@template", {json_text("Monster")}},
            {"@ttl", {json_text("1h")}},
            {"Item.price", {"0", "1", "2", "3", "4", "5", "6", "7", "-1"}},
            {"Item.weight", {"0.0", "-0.0", "1.5", json_text("NaN")}},
            {"Box.min.x", {"0", "7", "-3"}},
            {"Box.min.y", {"0.0", "0.25"}},
            {"Link.note", {"0", "1"}},
            {"Label", {json_text("a"), json_text("b")}},
            {"Bag", {"[]", "[9]", "[1,2,3]"}},
            {"Ring", {"[]", "[2,3]", "[1,2,3]"}},
            {"Enemy", {"true", flags_.is_sheet ? "false" : "true"}}};
        const auto odds = 2 + random_.below(12U);
        for (const auto& [column, values] : choices) {
            if (random_.one_in(odds)) {
                row[column] = one_of(values);
            }
        }
    }

    std::string reference(const Cells& row) {
        if (random_.one_in(4)) {
            return "null";
        }
        if (!world_.empty() && random_.one_in(3)) {
            const auto& [entity, cells] = random_.pick(world_);
            return cell(cells, "@name", json_text(to_string(entity)));
        }
        return cell(row, "@entity", cell(row, "@name", fresh("@name")));
    }

    Random& random_;
    const Contents& world_;
    const UpsertFlags& flags_;
};

/// As `entity field`, for the entities that were there before.
std::multiset<std::string> expected_differences(const Model& model) {
    std::multiset<std::string> found;
    for (const auto& [entity, old] : model.before) {
        Cells either = model.after.at(entity);
        either.insert(old.begin(), old.end());
        std::set<std::string> fields;
        for (const auto& [column, value] : either) {
            if (cell(old, column) != cell(model.after.at(entity), column)) {
                fields.insert(old.contains(column) ? column : component_of(column));
            }
        }
        for (const auto& field : fields) {
            found.insert(to_string(entity) + ' ' + field);
        }
    }
    return found;
}

void check_report(const UpsertReport& report, const Model& model) {
    std::size_t added = 0;
    std::size_t changed = 0;
    for (const Entity entity : model.entities) {
        const auto old = model.before.find(entity);
        added += old == model.before.end() ? 1U : 0U;
        changed += old != model.before.end() && old->second != model.after.at(entity) ? 1U : 0U;
    }
    REQUIRE(report.outcome ==
            fmt::format("{} {} {}", added, changed, model.entities.size() - added - changed));
    std::multiset<std::string> listed;
    for (const auto& line : report.differences) {
        if (!line.starts_with("new")) {
            listed.insert(line.substr(0, line.find(' ', line.find(' ') + 1)));
        }
    }
    REQUIRE(listed == expected_differences(model));
    REQUIRE(report.differences.size() - listed.size() == added);
}

/// The model's world, with the handles that the server gave to what was added.
Contents with_real_handles(const Model& model, const File& file, const Contents& real) {
    Contents world = model.after;
    for (std::size_t row = 0; row < file.size(); ++row) {
        if (const Entity stand_in = model.entities[row]; !model.before.contains(stand_in)) {
            const auto way = model.way_of(file[row]);
            const Entity entity = holder(real, way, file[row].at(way)).value();
            for (auto& [other, cells] : world) {
                if (cell(cells, "Link.to") == json_text(to_string(stand_in))) {
                    cells["Link.to"] = json_text(to_string(entity));
                }
            }
            world[entity] = world.at(stand_in);
            world.erase(stand_in);
        }
    }
    return world;
}

void play_round(Shop& shop, Random& random, std::map<std::string, int>& seen) {
    auto world = shop.contents();
    if (!world.empty() && random.one_in(3)) {
        REQUIRE(shop.client.despawn(random.pick(world).first));
    }
    REQUIRE(shop.client.spawn(random.one_in(4) ? 1 : 0));
    world = shop.contents();
    UpsertFlags flags{.key = random.pick(std::vector<std::string>{"", "", "Item.id", "Email"}),
                      .is_same_world = true,
                      .is_sheet = random.one_in(2)};
    const File file = FileMaker(random, world, flags).make();
    const auto text = text_of(file, flags.is_sheet);
    INFO("key " << flags.key << ", file:\n" << text);
    const Model model(world, file, flags.key);
    if (model.is_refused) {
        const auto refusal = shop.refusal(text, flags);
        ++seen[refusal.substr(0, refusal.find(' '))];
        return;
    }
    const auto sequence = shop.sequence();
    flags.dry_run = true;
    const auto dry = shop.report(text, flags);
    check_report(dry, model);
    REQUIRE(shop.sequence() == sequence);

    flags.dry_run = false;
    REQUIRE(shop.settle(text, flags) == dry.outcome);
    REQUIRE((shop.sequence() == sequence) == dry.differences.empty());
    const auto real = shop.contents();
    REQUIRE(real == with_real_handles(model, file, real));
    for (const auto& line : expected_differences(model)) {
        ++seen[line.substr(line.find(' ') + 1)];
    }
}

TEST_CASE("an upsert and its dry run do what the model does, and a second one nothing") {
    const char* more = std::getenv("ECSD_MORE_SEEDS");
    const auto seeds = if_optimised(150U, 12U) + (more != nullptr ? std::stoul(more) : 0);
    Shop shop;
    std::map<std::string, int> seen;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        REQUIRE(shop.client.despawn(Filter{}));
        for (int round = 0; round < 16; ++round) {
            play_round(shop, random, seen);
        }
    }
    for (const auto* event :
         {"@name", "@ttl", "Item.id", "Item.price", "Box", "Link.to", "Ring", "Enemy",
          "invalid_argument", "name_taken", "duplicate_key", "out_of_bounds", "unknown_name"}) {
        CAPTURE(event);
        CHECK(seen[event] > 0);
    }
}

}  // namespace ecsd::test::model_test
