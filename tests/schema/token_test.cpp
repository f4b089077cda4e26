#include "wire/token.hpp"

#include <cstdlib>
#include <vector>

#include <sys/mman.h>
#include <unistd.h>

#include "support/catch.hpp"

namespace ecsd::test::token_test {

std::string secret() {
    return "0123456789abcdef";
}

/// A file that has a path for as long as this lasts.
struct TokenFile {
    explicit TokenFile(const std::string& content) {
        REQUIRE(write(descriptor, content.data(), content.size()) == std::ssize(content));
    }
    TokenFile(const TokenFile&) = delete;
    TokenFile& operator=(const TokenFile&) = delete;
    ~TokenFile() { close(descriptor); }

    int descriptor = memfd_create("token", 0);
    std::string path = "/proc/self/fd/" + std::to_string(descriptor);
};

/// The token, or the error.
std::string found(const std::string& file, const std::string& text = "",
                  const std::string& file_in_variable = "") {
    setenv("SAMPLE_TOKEN", text.c_str(), 1);
    setenv("SAMPLE_TOKEN_FILE", file_in_variable.c_str(), 1);
    const auto token = find_token(file, "SAMPLE_TOKEN");
    return token ? *token : token.error().message;
}

TEST_CASE("a token's file may be as any editor leaves it") {
    for (const auto& content : {secret(), secret() + "\n", "\xEF\xBB\xBF" + secret() + "\r\n",
                                " \t" + secret() + "\n\n"}) {
        CHECK(found(TokenFile(content).path) == secret());
    }
    const std::string longest(max_token_bytes, '~');
    CHECK(found(TokenFile(longest).path) == longest);
}

TEST_CASE("a bad token is refused and not repeated") {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"", "from 16 to 1024"},
        {secret().substr(0, 15), "from 16 to 1024"},
        {secret() + std::string(max_token_bytes - 15, 'x'), "from 16 to 1024"},
        {secret() + "\n" + secret(), "one line of ASCII"},
        {secret() + "\xC3\xA9", "one line of ASCII"},
        {"\xFF\xFE" + secret(), "UTF-8"},
        {secret() + std::string(70'000, ' '), "larger than 64 KiB"}};
    for (const auto& [content, words] : mistakes) {
        const TokenFile file(content);
        CHECK_THAT(found(file.path), contains(words) && contains(file.path) && !contains("456789"));
    }
    CHECK_THAT(found("/"), contains("Is a directory"));
    CHECK_THAT(found("/proc/self/no-token"), contains("No such file"));
}

TEST_CASE("a token comes from the file that is given or else from one variable") {
    const std::string other(16, 'o');
    const TokenFile file(secret());
    CHECK(found("").empty());
    CHECK(found("", other + "\r") == other);
    CHECK(found("", "", file.path) == secret());
    CHECK(found(file.path, other, "/") == secret());
    CHECK_THAT(found("", other, file.path), contains("both SAMPLE_TOKEN and SAMPLE_TOKEN_FILE"));
    CHECK_THAT(found("", " "), contains("the token in SAMPLE_TOKEN"));
}

}  // namespace ecsd::test::token_test
