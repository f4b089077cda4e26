#include <string>
#include <vector>

#include "cluster/etcd/etcd_settings.hpp"
#include "support/catch.hpp"
#include "support/daemon/certificates.hpp"

namespace ecsd::test::settings_test {

using namespace cluster;

TEST_CASE("etcd's URLs are read as people type them") {
    CHECK(parse_etcd_urls(" HTTP://one:2379/, http://[::1]:1,\r\n").value() ==
          std::vector<std::string>{"http://one:2379", "http://[::1]:1"});
    for (const auto* wrong : {"", ",", "one:2379", "http://one", "http://one:0", "ftp://one:21",
                              "http://one:2379/v3", "http://unix:path", "http://tls:one:1",
                              "http://a#b:1", "http://me:secret@one:1", "me:secret,x@one:1"}) {
        CAPTURE(wrong);
        const auto urls = parse_etcd_urls(wrong);
        REQUIRE(!urls);
        CHECK_THAT(urls.error().message, !contains("secret"));
    }
}

TEST_CASE("settings that would reach etcd in clear by mistake, or not at all, are refused") {
    Authority authority;
    const auto own = authority.issue();
    const auto refusal = [](const std::string& urls, const TlsFiles& files,
                            const std::string& user = {}) {
        const auto checked = check({parse_etcd_urls(urls).value(), files, user});
        return checked ? "" : checked.error().message;
    };
    CHECK(refusal("https://a:1", {authority.file(), own.chain, own.key}).empty());
    CHECK_THAT(refusal("https://a:1,http://b:1", {}), contains("http://b:1"));
    CHECK_THAT(refusal("http://a:1", {authority.file()}), contains("in clear"));
    CHECK_THAT(refusal("https://a:1", {own.key}), contains("--etcd-ca: cannot read"));
    CHECK_THAT(refusal("https://a:1", {"", own.chain}), contains("go together"));
    CHECK_THAT(refusal("https://a:1", {"", own.chain, authority.issue().key}),
               contains("--etcd-key: cannot read"));
    CHECK_THAT(refusal("https://a:1", {}, "game"), contains("ECSD_ETCD_PASSWORD"));
}

}  // namespace ecsd::test::settings_test
