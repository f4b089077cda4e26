#include "cluster/etcd/etcd_settings.hpp"

#include <algorithm>

#include <openssl/ssl.h>

#include "base/failure.hpp"
#include "base/text.hpp"
#include "wire/address.hpp"
#include "wire/tls_dialling.hpp"
#include "wire/tls_reason.hpp"

namespace ecsd::cluster {
namespace {

constexpr std::string_view plain_scheme = "http://";
constexpr std::string_view tls_scheme = "https://";

Result<std::string> parse_etcd_url(std::string_view text) {
    const auto lowered = lower_case(text);
    const auto scheme = lowered.starts_with(tls_scheme) ? tls_scheme : plain_scheme;
    if (lowered.starts_with(scheme)) {
        auto place = text.substr(scheme.size());
        place.remove_suffix(place.ends_with('/') ? 1 : 0);
        const auto address = parse_address(place);
        if (address && address->port != 0 && !address->tls && !address->websocket &&
            place.find_first_of("/?#\\") == std::string_view::npos) {
            return fmt::format("{}{}", scheme, to_string(*address));
        }
    }
    return failure(ErrorCode::invalid_argument,
                   "{} is not http://HOST:PORT or https://HOST:PORT; etcd's usual port is 2379",
                   in_quotes(text));
}

Result<void> check_tls_files(const TlsFiles& files) {
    const auto context = make_dialling_context(true);
    ECSD_TRY(context);
    SSL_CTX* const tls = context->get();
    // Or a key with a passphrase would ask for it on the terminal.
    SSL_CTX_set_default_passwd_cb(tls, [](char*, int, int, void*) { return 0; });
    const auto unusable = [](const char* flag, const char* wanted, const std::string& path) {
        return failure(ErrorCode::invalid_argument, "{}: cannot read {} from {}: {}", flag, wanted,
                       in_quotes(path), take_tls_reason());
    };
    if (!files.authority.empty() &&
        SSL_CTX_load_verify_locations(tls, files.authority.c_str(), nullptr) != 1) {
        return unusable("--etcd-ca", "PEM certificates", files.authority);
    }
    if (files.certificate.empty()) {
        return {};
    }
    if (SSL_CTX_use_certificate_chain_file(tls, files.certificate.c_str()) != 1) {
        return unusable("--etcd-cert", "a PEM certificate", files.certificate);
    }
    if (SSL_CTX_use_PrivateKey_file(tls, files.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(tls) != 1) {
        return unusable("--etcd-key", "the certificate's key, with no passphrase,", files.key);
    }
    return {};
}

}  // namespace

Result<std::vector<std::string>> parse_etcd_urls(std::string_view list) {
    // No message may repeat what could be a password.
    if (list.find('@') != std::string_view::npos) {
        return failure(ErrorCode::invalid_argument,
                       "a URL may hold no user or password; use --etcd-user and "
                       "--etcd-password-file");
    }
    std::vector<std::string> urls;
    for (const auto text : split(list, ", \t\r\n")) {
        auto url = parse_etcd_url(text);
        ECSD_TRY(url);
        urls.push_back(*url);
    }
    if (urls.empty() || urls.size() > max_etcd_urls) {
        return failure(ErrorCode::invalid_argument, "give from 1 to {} URLs, with commas",
                       max_etcd_urls);
    }
    return urls;
}

Result<void> check(const EtcdSettings& settings) {
    const auto& [urls, tls, user, password] = settings;
    if (user.empty() != password.empty()) {
        return failure(ErrorCode::invalid_argument,
                       "--etcd-user and a password (--etcd-password-file or ECSD_ETCD_PASSWORD) "
                       "go together");
    }
    if (!is_utf8(user) || !is_utf8(password)) {
        return failure(ErrorCode::invalid_argument, "etcd's user and password must be in UTF-8");
    }
    if (tls.certificate.empty() != tls.key.empty()) {
        return failure(ErrorCode::invalid_argument, "--etcd-cert and --etcd-key go together");
    }
    const auto is_plain = [](const std::string& url) { return url.starts_with(plain_scheme); };
    const bool has_files = !tls.authority.empty() || !tls.certificate.empty();
    const auto plain = std::ranges::find_if(urls, is_plain);
    if (plain != urls.end() && (has_files || !std::ranges::all_of(urls, is_plain))) {
        return failure(ErrorCode::invalid_argument,
                       "{} would be reached in clear, although {}; write https://",
                       in_quotes(*plain),
                       has_files ? "--etcd-ca or --etcd-cert is given" : "another URL has TLS");
    }
    return has_files ? check_tls_files(tls) : Result<void>{};
}

}  // namespace ecsd::cluster
