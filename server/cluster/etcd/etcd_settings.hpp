#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <ecsd/result.hpp>

namespace ecsd::cluster {

inline constexpr std::size_t max_etcd_urls = 16;

/// The paths of PEM files, which are read again for each connection. Any may be empty.
struct TlsFiles {
    /// Trusted in place of the system's authorities.
    std::string authority;
    std::string certificate;
    std::string key;
};

/// How a member reaches etcd.
struct EtcdSettings {
    /// As `parse_etcd_urls` gives them.
    std::vector<std::string> urls;
    TlsFiles tls;
    /// Empty if etcd asks for none.
    std::string user;
    std::string password;
};

/// A list with commas, of `http://HOST:PORT` and `https://HOST:PORT`.
Result<std::vector<std::string>> parse_etcd_urls(std::string_view list);

/// Refuses settings that contradict each other, and files that TLS could not use.
Result<void> check(const EtcdSettings& settings);

}  // namespace ecsd::cluster
