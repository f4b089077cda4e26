// The input is text. It is tried as a condition and as assignments on the sample world, and as each
// of the small things that people type.

#include <algorithm>
#include <array>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "base/wall_time.hpp"
#include "expressions/compiler.hpp"
#include "fuzz/mutation.hpp"
#include "fuzz/samples.hpp"
#include "support/model/model_choices.hpp"
#include "wire/address.hpp"

namespace ecsd::fuzz {
namespace {

using expressions::Role;

Result<expressions::Expression> compiled(Role role, std::string_view text) {
    const auto any_entity = [](std::string_view) -> Result<Entity> { return Entity{1, 1}; };
    return expressions::compile({role, text}, {sample_world().catalog, any_entity});
}

template <class T>
bool is_accepted(const Result<T>& parsed) {
    invariant(parsed || is_utf8(parsed.error().message), "an error's message is UTF-8");
    return parsed.has_value();
}

bool try_condition(const std::string& text) {
    static Rig rig(sample_world().files);
    if (!is_accepted(compiled(Role::condition, text))) {
        return false;
    }
    const auto reply = rig.run({model::Query{{.condition = text}},
                                model::Query{{.condition = "!(" + text + ")"}}, model::Query{}});
    invariant(
        reply.error || reply.answers[0].count + reply.answers[1].count == reply.answers[2].count,
        "each entity meets a condition or its negation");
    return true;
}

bool try_assignments(const std::string& text) {
    if (!is_accepted(compiled(Role::update_of_matches, text))) {
        return false;
    }
    Rig rig(sample_world().files);
    // The last update of a request takes another path than the others.
    const model::Update update{model::Filter{}, text};
    rig.run({update, update});
    rig.stop_and_check();
    return true;
}

/// What is read, printed and read again must print the same.
template <class Parse, class Print>
bool round_trips(std::string_view text, Parse parse, Print print) {
    const auto value = parse(text);
    if (!value) {
        return false;
    }
    const std::string printed = print(*value);
    const auto again = parse(printed);
    invariant(again && print(*again) == printed, "what is printed reads back the same");
    return true;
}

bool run_expression(std::string_view input) {
    const std::string text(input);
    const auto as_string = [](const auto& value) { return to_string(value); };
    const std::array accepted{try_condition(text),
                              try_assignments(text),
                              round_trips(input, parse_duration, duration_text),
                              round_trips(input, parse_address, as_string),
                              round_trips(input, parse_entity, as_string),
                              round_trips(input, from_rfc_3339, to_rfc_3339)};
    return std::ranges::count(accepted, true) > 0;
}

Inputs expression_seeds() {
    Inputs seeds{"1h30m",
                 "2.5ms",
                 "12v3",
                 "localhost:7340",
                 "tls:[::1]:0",
                 "unix:/a/b",
                 "2026-03-01T14:05:09.000250Z",
                 "2024-02-29 23:59:59-07:30",
                 "Wide.mode == 'Read Top' or Wide.ends[1].x <= -1e3"};
    const auto& sample = sample_world();
    Random random(1);
    model::Choices choices(random, sample.model, 0);
    for (int i = 0; i < 150; ++i) {
        if (auto text = choices.filter().condition; compiled(Role::condition, text)) {
            seeds.push_back(std::move(text));
        }
    }
    for (int i = 0; i < 25; ++i) {
        if (auto text = choices.assignments().assignments;
            compiled(Role::update_of_matches, text)) {
            seeds.push_back(std::move(text));
        }
    }
    return seeds;
}

}  // namespace

Target expressions_target() {
    return {"expressions", expression_seeds, mutate_text, run_expression};
}

}  // namespace ecsd::fuzz
