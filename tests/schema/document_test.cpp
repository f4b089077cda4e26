#include "canonical/document.hpp"

#include <array>

#include <fmt/ranges.h>
#include <sample_document_generated.h>

#include "base/protocol_limits.hpp"
#include "base/raw_bytes.hpp"
#include "canonical/document_tree.hpp"
#include "schema/random_document.hpp"
#include "schema/refusals.hpp"
#include "types/description.hpp"
#include "values/value_handles.hpp"

namespace ecsd::test::document_test {

using namespace types;
using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

Result<Bytes> canonical(const DocumentType& type, std::span<const std::byte> input,
                        std::span<const Entity> planned = {}) {
    // Neither a failure nor the odd start may show in the result.
    Bytes out{std::byte{7}};
    if (const auto appended = append_canonical(type, input, planned, out); !appended) {
        REQUIRE(out.size() == 1);
        return appended.error();
    }
    return Bytes(out.begin() + 1, out.end());
}

/// Spells out what a document says by the library's accessors, and notes what is out of line.
class Reading {
public:
    Reading(const DocumentType& type, const Bytes& bytes) : type_(type), start_(bytes.data()) {
        read(type.tables[0], *flatbuffers::GetRoot<flatbuffers::Table>(start_));
    }

    std::string text;
    bool aligned = true;

private:
    void values(const std::uint8_t* bytes, std::size_t size, std::size_t alignment) {
        aligned = aligned && (reinterpret_cast<const std::byte*>(bytes) - start_) % alignment == 0;
        text += std::to_string(size) + ":";
        text.append(reinterpret_cast<const char*>(bytes), size);
    }

    void object(const TableField& field, const std::uint8_t* offset) {
        const auto* at = offset + load<std::uint32_t>(offset);
        if (field.kind == Kind::value) {
            values(at, field.field.size(), field.field.alignment());
        } else if (field.kind == Kind::string) {
            values(at + 4, load<std::uint32_t>(at) + 1, 4);
        } else {
            const auto* root =
                field.kind == Kind::table ? at : at + 4 + load<std::uint32_t>(at + 4);
            read(type_.tables[field.index], *reinterpret_cast<const flatbuffers::Table*>(root));
        }
    }

    void read(const TableField& field, const std::uint8_t* at, const std::uint8_t* tags) {
        std::size_t count = 1;
        if (field.vector) {
            at += load<std::uint32_t>(at) + 4;
            count = load<std::uint32_t>(at - 4);
            values(at, 0, std::max(field.alignment, 4U));
        }
        if (field.kind == Kind::value) {
            values(at, count * field.field.size(), field.field.alignment());
            return;
        }
        for (std::size_t i = 0; i < count; ++i) {
            text += ",";
            if (field.kind != Kind::table_union) {
                object(field, at + 4 * i);
            } else if (const auto tag =
                           tags[field.vector ? load<std::uint32_t>(tags) + 4 + i : 0]) {
                text += std::to_string(tag);
                object(type_.unions[0].fields[tag - 1U], at + 4 * i);
            }
        }
    }

    void read(const TableType& type, const flatbuffers::Table& table) {
        text += "{";
        for (const auto& field : type.fields) {
            const auto address = [&](int id) {
                return table.GetAddressOf(static_cast<flatbuffers::voffset_t>(4 + 2 * id));
            };
            const auto* at = address(field.id);
            const auto* tags = field.kind == Kind::table_union ? address(field.id - 1) : nullptr;
            text += ";";
            if (field.deprecated || (tags != nullptr && !field.vector && *tags == 0)) {
                continue;
            }
            if (at != nullptr) {
                read(field, at, tags);
            } else if (is_scalar(field) && !field.optional) {
                auto bytes = field.default_value;
                bytes.resize(field.field.size());
                text += std::to_string(bytes.size()) + ":" + std::string(as_text(bytes));
            }
        }
        text += "}";
    }

    const DocumentType& type_;
    const std::byte* start_;
};

Bytes finished(FlatBufferBuilder& builder, Offset<sample::Quest> root,
               const char* identifier = nullptr) {
    builder.Finish(root, identifier);
    const auto bytes = std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
    return {bytes.begin(), bytes.end()};
}

/// A quest that sets one field: an offset, and then perhaps one byte.
Bytes quest_with(FlatBufferBuilder& builder, int slot, Offset<void> value, int byte_slot = 0,
                 std::uint8_t byte = 0) {
    const auto start = builder.StartTable();
    builder.AddOffset(static_cast<flatbuffers::voffset_t>(slot), value);
    builder.AddElement<std::uint8_t>(static_cast<flatbuffers::voffset_t>(byte_slot), byte, 0);
    auto bytes = finished(builder, {builder.EndTable(start)});
    builder.Clear();
    return bytes;
}

Bytes full_quest(const Bytes& inner) {
    using namespace sample;
    FlatBufferBuilder builder;
    builder.ForceDefaults(true);
    Mark mark(true, Link(0, pending_generation));
    store(&mark, std::uint32_t{0xEEEE'EE05});
    const auto step = CreateStepDirect(builder, "walk", CreateStepDirect(builder, "rest"));
    const std::vector steps{step, step};
    const std::vector words{builder.CreateString("é"), builder.CreateString("")};
    const std::vector moods{Mood::Angry, Mood::Calm};
    const std::vector<std::uint8_t> blob{1, 2, 3};
    const std::vector tags{Prize::Step, Prize::NONE, Prize::Mark, Prize::Note};
    const std::vector prizes{step.Union(), step.Union(), builder.CreateStruct(mark).Union(),
                             words[0].Union()};
    const std::vector<std::uint8_t> nested(as_text(inner).begin(), as_text(inner).end());
    return finished(builder, CreateQuestDirect(builder, "Find", 10, Mood::Calm, true, 0.0, &mark,
                                               &steps, &words, &moods, &blob, Prize::Mark,
                                               prizes[2], &tags, &prizes, &nested));
}

bool flatc_accepts(const Bytes& bytes) {
    flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                   bytes.size());
    return sample::VerifyQuestBuffer(verifier);
}

constexpr std::array<Entity, 1> planned{Entity{12, 3}};

TEST_CASE("documents that say the same have the same canonical bytes, which say it too") {
    for (std::uint64_t seed = 0; seed < 120; ++seed) {
        CAPTURE(seed);
        Random random(seed);
        const auto type = random_document_type(random);
        REQUIRE(verdict(check_description(document(type))) == "accepted");
        const auto input = RandomDocuments(type, seed, 1).buffer();
        const auto bytes = canonical(type, input).value();
        const Reading reading(type, bytes);

        CHECK(reading.text == Reading(type, input).text);
        CHECK(reading.aligned);
        CHECK(bytes.size() % alignment_of(document(type)) == 0);
        CHECK(canonical(type, RandomDocuments(type, seed, 2).buffer()).value() == bytes);
        CHECK(canonical(type, bytes).value() == bytes);
    }
}

TEST_CASE("generated code verifies and reads a canonical document") {
    const auto type = sample_document();
    auto bytes = canonical(type, full_quest(full_quest({})), planned).value();
    REQUIRE(flatc_accepts(bytes));
    const auto& quest = *sample::GetQuest(bytes.data());
    const auto* table = flatbuffers::GetRoot<flatbuffers::Table>(bytes.data());
    CHECK_FALSE(table->CheckField(sample::Quest::VT_REWARD));
    CHECK(quest.mood() == sample::Mood::Calm);
    CHECK(quest.weight().has_value());
    CHECK(load<std::array<std::uint32_t, 4>>(quest.mark()) == std::array{1U, 12U, 3U, 0U});
    CHECK(quest.steps()->Get(1)->next()->text()->str() == "rest");
    CHECK(quest.prizes()->GetAsString(3)->str() == "é");
    CHECK(quest.inner_nested_root()->blob()->Get(2) == 3);
    CHECK(quest.inner_nested_root()->inner_nested_root()->reward() == 10);

    std::vector<Entity> met;
    for_each_handle(document(type), bytes, [&](std::byte* handle) {
        met.push_back(load<Entity>(handle));
        store(handle, Entity{});
    });
    CHECK(met == std::vector(6, planned[0]));
    CHECK(bytes == canonical(type, full_quest(full_quest({})), std::array{Entity{}}).value());
}

TEST_CASE("the canonical form is pinned, as docs/reference/documents.md shows it") {
    const DocumentType type{
        {table("Quest", {holding("title", Kind::string),
                         {.field = {"reward", FieldType::int32}, .default_value = bytes_of(10)},
                         {{"done", FieldType::boolean}}})}};
    FlatBufferBuilder builder;
    const auto bytes =
        canonical(type, quest_with(builder, 4, builder.CreateString("Hi").Union(), 8, 9));
    CHECK(fmt::format("{:02x}", fmt::join(as_text(bytes.value()), "")) ==
          "10000000"
          "0a000900040000000800"
          "0000"
          "0c000000"
          "08000000"
          "01"
          "000000"
          "02000000486900"
          "00");
    CHECK(canonical(type, {}).value() == bytes_of(std::array{8U, 0x4'0004U, 4U}));
}

TEST_CASE("a changed byte gives an error, or a document that generated code accepts") {
    const auto type = sample_document();
    const auto original = full_quest(full_quest({}));
    Random random(1);
    std::array<int, 2> outcomes{};
    for (std::size_t i = 0; i < 2 * original.size(); ++i) {
        auto input = original;
        input[i / 2] ^= static_cast<std::byte>(i % 2 == 0 ? 1U << random.below(8U) : random.bits());
        input.resize(random.one_in(20) ? random.below(input.size()) : input.size());
        input.shrink_to_fit();
        const auto bytes = canonical(type, input, planned);
        ++outcomes.at(bytes ? 1 : 0);
        if (bytes) {
            CAPTURE(i);
            REQUIRE(flatc_accepts(*bytes));
            REQUIRE(canonical(type, *bytes).value() == *bytes);
        }
    }
    CHECK(std::ranges::min(outcomes) > 200);
}

TEST_CASE("what the library's verifier lets through is refused by its path") {
    using sample::Quest;
    const auto type = sample_document();
    FlatBufferBuilder b;
    const auto refuses = [&](const Bytes& input, const std::string& reason) {
        check_refused(canonical(type, input), reason);
    };
    const auto bytes = [&](const std::vector<std::uint8_t>& list) {
        return b.CreateVector(list).Union();
    };
    refuses(quest_with(b, Quest::VT_WORDS, b.CreateVectorOfStrings({"a", "\xC3"}).Union()),
            "invalid_argument: sample.Quest.words[1]: it is not valid UTF-8");
    refuses(quest_with(b, Quest::VT_MOODS, bytes({2, 0, 1})),
            "sample.Quest.moods[2]: 1 is not a value of sample.Mood");
    refuses(quest_with(b, Quest::VT_PRIZE, bytes({}), Quest::VT_PRIZE_TYPE, 4),
            "prize: sample.Prize has no member with the tag 4");
    refuses(quest_with(b, Quest::VT_PRIZE, {}, Quest::VT_PRIZE_TYPE, 1),
            "prize: it has the tag of Step, but no value");
    refuses(quest_with(b, Quest::VT_PRIZES, bytes({})), "needs both its tags and its values");
    refuses(quest_with(b, Quest::VT_PRIZE, {b.EndTable(b.StartTable())}, Quest::VT_PRIZE_TYPE, 1),
            "sample.Quest.prize.text: it is required");
    refuses(quest_with(b, Quest::VT_INNER + 2, bytes({})), "a field with the id 16");
    refuses(quest_with(b, Quest::VT_INNER, bytes({9, 0, 0, 0})), "inner: this is not a valid");
    const auto two_tags = b.CreateVector(std::vector{sample::Prize::NONE, sample::Prize::NONE});
    const auto no_prizes = b.CreateVector(std::vector<Offset<void>>{});
    sample::QuestBuilder uneven(b);
    uneven.add_prizes_type(two_tags);
    uneven.add_prizes(no_prizes);
    refuses(finished(b, uneven.Finish()), "needs as many tags as values");
    b.Clear();
    refuses(full_quest({}), "sample.Quest.mark: it refers to pending entity 0");
    refuses(finished(b, sample::CreateQuest(b), "MNST"), R"(identifier is "MNST", not "QUST")");
}

TEST_CASE("depth, and what shared offsets multiply, stay within their limits") {
    using sample::Quest;
    const auto type = sample_document();
    FlatBufferBuilder b;
    const auto chain = [&](std::size_t tables) {
        Offset<sample::Step> step;
        while (--tables > 0) {
            step = sample::CreateStepDirect(b, "", step);
        }
        return quest_with(b, Quest::VT_STEPS, b.CreateVector(&step, 1).Union());
    };
    CHECK(flatc_accepts(canonical(type, chain(max_document_depth)).value()));
    check_refused(canonical(type, chain(max_document_depth + 1)), "nest more than 64 deep");

    const auto blob = b.CreateVector(std::vector<std::uint8_t>(64 * kibibyte)).Union();
    const DocumentType blob_list{{table("A", {many(holding("parts", Kind::table, 1))}),
                                  table("B", {many({{"blob", FieldType::uint8}})})}};
    const auto holder = [&](Offset<void> value) {
        const auto start = b.StartTable();
        b.AddOffset(4, value);
        return Offset<void>(b.EndTable(start));
    };
    const auto repeated = [&](std::size_t count, Offset<void> item) {
        return b.CreateVector(std::vector(count, item)).Union();
    };
    check_refused(
        canonical(blob_list, quest_with(b, 4, repeated(129, holder(blob)))),
        "limit_exceeded: A.parts[127].blob: the document is larger than the limit of 8 MiB");

    const DocumentType tree{{table("Tree", {many(holding("children", Kind::table))})}};
    auto level = repeated(0, {});
    // Only the first element of each level is ever reached, so the others can be zeros.
    for (int i = 0; i < 60; ++i) {
        const auto first = holder(level);
        b.Pad(19'999 * sizeof(flatbuffers::uoffset_t));
        b.PushElement(first);
        level = {b.PushElement(20'000U)};
    }
    check_refused(canonical(tree, quest_with(b, 4, level)),
                  "more than 1000000 fields, strings and tables");

    auto wide = tree;
    wide.tables[0].fields.resize(16'000, {.deprecated = true});
    check_refused(canonical(wide, quest_with(b, 4, repeated(2'001, holder({})))),
                  "more than 32000000 places for fields");
}

TEST_CASE("handles are found in structs, arrays and collections") {
    const auto pair =
        make_struct("Pair", {{"n", FieldType::uint32}, {"to", FieldType::handle, 0, 2}});
    const auto offsets = [](const Component& component, std::size_t size) {
        Bytes bytes(size);
        std::vector<std::ptrdiff_t> found;
        for_each_handle(component, bytes,
                        [&](const std::byte* at) { found.push_back(at - bytes.data()); });
        CHECK(has_handles(component) == !found.empty());
        return found;
    };
    using List = std::vector<std::ptrdiff_t>;
    CHECK(offsets({"Pair", ComponentKind::value, false, pair}, 20) == List{4, 12});
    CHECK(offsets(collection("C", of_struct("v", pair), CollectionKind::list), 40) ==
          List{4, 12, 24, 32});
    CHECK(offsets(collection("C", {"v", FieldType::handle}, CollectionKind::list), 16) ==
          List{0, 8});
    CHECK(offsets(text("T"), 16).empty());
    CHECK(has_handles(document(sample_document())));
}

}  // namespace ecsd::test::document_test
