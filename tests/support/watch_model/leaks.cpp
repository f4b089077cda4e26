#include "support/watch_model/leaks.hpp"

#include "access/tokens/secret.hpp"
#include "wire/wire_view.hpp"

namespace ecsd::test {
namespace {

struct LeakFinder {
    const access::Rights& rights;
    const Catalog& catalog;
    std::string found{};

    void check(const wire::Rows& rows) {
        if (rows.names() != nullptr && !rights.may.has(access::Right::names)) {
            found += "names; ";
        }
        for (const auto* column : elements(rows.columns())) {
            const ComponentId id{column->component()->id()};
            if (catalog.contains(id) && !rights.reads(catalog[id])) {
                found += "a column of " + catalog[id].name + "; ";
            }
        }
    }

    void check(const wire::Component& description) {
        const Component named{.name = std::string(view(description.name())),
                              .short_name = std::string(view(description.short_name()))};
        if (description.recipe() == nullptr && !rights.reads(named)) {
            found += "the description of " + named.name + "; ";
        }
    }

    void check(const wire::ResultPart& part) {
        if (const auto* rows = part.output_as_Rows()) {
            check(*rows);
        } else if (const auto* described = part.output_as_Descriptions()) {
            check_each(described->components());
        } else if (part.output_as_Digest() != nullptr && !rights.sees_all()) {
            found += "the hash; ";
        }
    }

    void check(const wire::WatchPart& part) {
        check(*part.rows());
        if (part.cascade_from() != nullptr && !rights.read.all) {
            found += "causes; ";
        }
    }

    template <class List>
    void check_each(const List* list) {
        for (const auto* item : elements(list)) {
            check(*item);
        }
    }
};

}  // namespace

std::string leak_in(const wire::Message& message, const access::Rights& rights,
                    const Catalog& catalog) {
    LeakFinder finder{rights, catalog};
    if (const auto* reply = message.body_as_Reply()) {
        finder.check_each(reply->results());
    } else if (const auto* update = message.body_as_WatchUpdate()) {
        finder.check_each(update->descriptions());
        finder.check_each(update->parts());
    }
    return finder.found;
}

std::string secret_of(const std::string& name) {
    return access::to_hex(access::digest_of(name));
}

}  // namespace ecsd::test
