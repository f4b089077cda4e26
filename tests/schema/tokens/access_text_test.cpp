#include "access/tokens/access_text.hpp"

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "access/tokens/grant.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"

namespace ecsd::test::access_text_test {

using namespace access;

std::string entry(const std::string& members, char digit = 'a') {
    return '{' + members + R"(,"sha256":")" + std::string(64, digit) + "\"}\n";
}

std::string fault_in(const std::string& text) {
    const auto tokens = parse_tokens(text, "access");
    return tokens ? "none" : tokens.error().message;
}

TEST_CASE("a digest is what sha256sum prints for the token") {
    CHECK(to_hex(digest_of("abc")) ==
          "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_CASE("only a token of the form that is made at random is beyond guessing") {
    const auto made = make_token();
    CHECK(made != make_token());
    CHECK(is_beyond_guessing(made));
    CHECK_FALSE(is_beyond_guessing(made.substr(1)));
    CHECK_FALSE(is_beyond_guessing("a-long-phrase-that-a-person-has-chosen"));
}

TEST_CASE("an access file means the same however an editor lays it out") {
    const auto map = entry(R"("name":"map","read":["Position"],"write":[],"may":["names"])");
    const auto ops = entry(R"("name":"ops","read":"all","write":"all","may":[])", 'b');
    const auto loose = entry("\n  \"write\": [\"all\"],\r\n  \"name\": \"ops\"", 'B');
    const auto from_windows = "\xEF\xBB\xBF" + map + "\r\n\r\n" + loose;
    const auto array = "[" + map + "," + ops + "]";
    for (const auto& text : {map + ops, from_windows, array}) {
        const auto tokens = parse_tokens(text, "access");
        REQUIRE(tokens);
        CHECK(*print_tokens(*tokens) == map + ops);
    }
    CHECK(parse_tokens(" \n", "access")->all().empty());
}

TEST_CASE("a fault in an access file is named with its line") {
    const auto good = entry(R"("name":"good")", '0');
    for (const auto& [second, message] : std::vector<std::pair<std::string, std::string>>{
             {entry(R"("name":"good")"), R"(there is already a token named "good")"},
             {entry(R"("name":"twin")", '0'), R"("twin" is the same token as "good")"},
             {entry(R"("name":"a b")"), R"("a b" cannot name a token)"},
             {entry(R"("name":"a\u001b")"), R"("a\u001b" cannot name a token)"},
             {entry(R"("read":"all")"), R"(a token needs "name")"},
             {entry(R"("name":"a","reed":[])"), R"(Did you mean "read"?)"},
             {entry(R"("name":"a","may":[],"may":"all")"), "may is given twice"},
             {entry(R"("name":"a","may":["histroy"])"), R"(Did you mean "history"?)"},
             {entry(R"("name":"a","may":["all","log"])"), R"(may: "all" must stand alone)"},
             {entry(R"("name":"a","read":"Health")"), R"(read: expected "all" or an array)"},
             {entry(R"("name":"a","read":null)"), R"(read: expected "all" or an array)"},
             {entry(R"("name":"a","read":[1])"), "read: expected a name, and met 1"},
             {entry(R"("name":"a","read":["Health.*"])"), R"(read: "Health.*" is not a name)"},
             {entry(R"("name":"a","read":[],"write":["Health"])"),
              R"(write has "Health" and read)"},
             {entry(R"("name":"a","read":["A"],"write":"all")"), R"(write has "all" and read)"},
             {entry(R"("name":"a")", 'g'), "sha256: expected the token's hash"},
             {R"({"name":"a")", "invalid JSON"},
         }) {
        CHECK_THAT(fault_in(good + second), contains("access:2: ") && contains(message));
    }
}

TEST_CASE("an error does not repeat a token that was put in the access file") {
    for (const std::string token :
         {"12345678123456781234567812345678", "f2345678123456781234567812345678"}) {
        for (const auto& text : {token, R"({"name":"a","sha256":")" + token + "\"}",
                                 R"({"name":"a","token":")" + token + "\"}"}) {
            CHECK_THAT(fault_in(text), contains("access:1: ") && !contains("2345"));
        }
    }
}

TEST_CASE("an access file that is past a limit is neither read nor written") {
    TokenList tokens;
    const auto add = [&] {
        const auto name = std::to_string(tokens.all().size());
        return tokens.add({digest_of(name), std::make_shared<const Rights>(Rights{name})});
    };
    while (tokens.all().size() < max_tokens && add()) {
    }
    const auto full = print_tokens(tokens);
    REQUIRE(full);
    CHECK_THAT(fault_in(*full + entry(R"("name":"more")")),
               contains("access:4097: an access file is limited to 4096 tokens"));
    REQUIRE(add());
    CHECK_FALSE(print_tokens(tokens));
    CHECK_THAT(fault_in(std::string(max_access_file_bytes + 1, ' ')), contains("4 MiB"));
    CHECK_FALSE(rights_of({.name = "a", .write = Grant::Words(max_listed_components + 1, "A")}));
}

/// Bit 3 of `read` and `write` stands for the components that have no name yet.
struct Abilities {
    unsigned read;
    unsigned write;
    unsigned may;

    explicit Abilities(Random& random) {
        const auto pick = [&] { return random.one_in(4) ? 15U : random.below(8U); };
        write = random.one_in(2) ? pick() : 0U;
        read = write | pick();
        may = random.below(4U);
    }

    Rights rights() const {
        const auto words = [](unsigned bits, const Grant::Words& all) {
            Grant::Words some;
            for (std::size_t i = 0; i < all.size(); ++i) {
                if ((bits >> i & 1U) != 0) {
                    some.push_back(all[i]);
                }
            }
            return bits == 15 ? Grant::Words{"all"} : some;
        };
        return *rights_of({"a", words(read, {"A", "B", "C"}), words(write, {"A", "B", "C"}),
                           words(may, {"log", "names"})});
    }
};

TEST_CASE("rights cover others exactly if they lack nothing of them") {
    Random random(1);
    int covered = 0;
    for (int i = 0; i < 500; ++i) {
        const Abilities now(random);
        const Abilities before(random);
        const bool lacks_nothing = ((before.read & ~now.read) | (before.write & ~now.write) |
                                    (before.may & ~now.may)) == 0;
        REQUIRE(covers(now.rights(), before.rights()) == lacks_nothing);
        covered += lacks_nothing ? 1 : 0;
    }
    CHECK(covered > 20);
}

}  // namespace ecsd::test::access_text_test
