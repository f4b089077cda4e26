#include "support/daemon/certificates.hpp"

#include <stdexcept>

#include <openssl/pem.h>
#include <openssl/x509v3.h>

namespace ecsd::test {
namespace {

void require_openssl(bool succeeded) {
    if (!succeeded) {
        throw std::runtime_error("OpenSSL cannot make a certificate");
    }
}

using OpenFile = std::unique_ptr<BIO, decltype(&BIO_free)>;

OpenFile create_pem(const std::string& path) {
    return {BIO_new_file(path.c_str(), "w"), BIO_free};
}

}  // namespace

struct Authority::Identity {
    Identity(const std::string& name, long serial, std::chrono::seconds lifetime) {
        constexpr long week_seconds = 7L * 86'400;
        require_openssl(key && certificate);
        X509* const made = certificate.get();
        X509_set_version(made, X509_VERSION_3);
        ASN1_INTEGER_set(X509_get_serialNumber(made), serial);
        X509_gmtime_adj(X509_getm_notBefore(made), -week_seconds);
        X509_gmtime_adj(X509_getm_notAfter(made), lifetime.count());
        X509_set_pubkey(made, key.get());
        const std::unique_ptr<X509_NAME, decltype(&X509_NAME_free)> subject(X509_NAME_new(),
                                                                            X509_NAME_free);
        X509_NAME_add_entry_by_txt(subject.get(), "CN", MBSTRING_ASC,
                                   reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
        X509_set_subject_name(made, subject.get());
    }

    void extend(const Identity& issuer, int kind, const std::string& value) const {
        X509V3_CTX context{};
        X509V3_set_ctx(&context, issuer.certificate.get(), certificate.get(), nullptr, nullptr, 0);
        const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> extension(
            X509V3_EXT_conf_nid(nullptr, &context, kind, value.c_str()), X509_EXTENSION_free);
        require_openssl(extension && X509_add_ext(certificate.get(), extension.get(), -1) == 1);
    }

    /// Python's strict checks want the key identifiers.
    void sign_into(const Identity& issuer, const std::string& path) const {
        X509_set_issuer_name(certificate.get(), X509_get_subject_name(issuer.certificate.get()));
        extend(issuer, NID_subject_key_identifier, "hash");
        extend(issuer, NID_authority_key_identifier, "keyid");
        require_openssl(X509_sign(certificate.get(), issuer.key.get(), EVP_sha256()) > 0 &&
                        PEM_write_bio_X509(create_pem(path).get(), certificate.get()) == 1);
    }

    std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key{
        EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
    std::unique_ptr<X509, decltype(&X509_free)> certificate{X509_new(), X509_free};
};

Authority::Authority()
    : identity_(std::make_unique<Identity>("authority " + folder_.path().filename().string(), 1,
                                           std::chrono::hours(24))),
      file_(folder_.path() / "authority.pem") {
    identity_->extend(*identity_, NID_basic_constraints, "critical,CA:TRUE");
    identity_->extend(*identity_, NID_key_usage, "critical,keyCertSign");
    identity_->sign_into(*identity_, file_);
}

Authority::~Authority() = default;

Certificate Authority::issue(const std::string& names, std::chrono::hours lifetime) {
    const auto name = "server-" + std::to_string(++issued_);
    Certificate files{folder_.path() / (name + ".pem"), folder_.path() / (name + ".key")};
    const Identity server(name, 1 + issued_, lifetime);
    server.extend(*identity_, NID_subject_alt_name, names);
    server.sign_into(*identity_, files.chain);
    require_openssl(PEM_write_bio_PrivateKey(create_pem(files.key).get(), server.key.get(), nullptr,
                                             nullptr, 0, nullptr, nullptr) == 1);
    return files;
}

}  // namespace ecsd::test
