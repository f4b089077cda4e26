#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include <ecsd/bit_set.hpp>
#include <ecsd/flat_hash_map.hpp>

#include "access/rights.hpp"
#include "types/catalog.hpp"

namespace ecsd::commands {

/// A world's components as one token has them. Whatever a client names is looked up here, so that
/// a component which it may not read is as if it were not defined.
class Sight {
public:
    explicit Sight(access::SharedRights rights) : rights_(std::move(rights)) {}

    /// Must come before any other call, and again after the catalog has changed. It costs nothing
    /// if it has not.
    void look_at(const Catalog& whole) {
        whole_ = &whole;
        if (edition_ != whole.edition()) {
            work_out();
        }
    }

    const access::SharedRights& rights() const noexcept { return rights_; }

    bool hides_components() const noexcept { return !rights_->read.all; }

    /// Its descriptions last until the next `look_at`.
    const Catalog& catalog() const noexcept { return hides_components() ? visible_ : *whole_; }

    bool reads(ComponentId id) const noexcept {
        return !hides_components() || readable_.test(index_of(id));
    }
    bool writes(ComponentId id) const noexcept {
        return rights_->write.all || writable_.test(index_of(id));
    }

    /// The ids in `catalog`, or null if that has all.
    const BitSet* readable() const noexcept { return hides_components() ? &readable_ : nullptr; }

private:
    void work_out();

    access::SharedRights rights_;
    const Catalog* whole_ = nullptr;
    std::optional<std::uint64_t> edition_;
    Catalog visible_;
    BitSet readable_;
    BitSet writable_;
};

/// Keeps a sight for each token that is in use.
class Sights {
public:
    /// It lasts as long as someone else holds `rights`.
    Sight& of(const access::SharedRights& rights, const Catalog& whole);

private:
    Sight& add(const access::SharedRights& rights);

    /// For every token that may read and write all, which then needs no memory.
    Sight of_all_{access::unrestricted()};
    FlatHashMap<const access::Rights*, std::unique_ptr<Sight>> by_rights_;
};

}  // namespace ecsd::commands
