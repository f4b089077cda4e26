#include "support/fake_disk/fake_disk.hpp"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "support/random.hpp"

namespace ecsd::test {
namespace {

using Kind = FakeDisk::Step::Kind;

/// A write, which extends the file to reach its offset, or else a cut at that offset.
struct Change {
    std::uint64_t offset = 0;
    std::string bytes;
    bool is_cut = false;

    void apply(std::string& file) const {
        const auto end = offset + bytes.size();
        file.resize(is_cut ? offset : std::max<std::uint64_t>(file.size(), end));
        file.replace(offset, bytes.size(), bytes);
    }

    /// Finer than any real disk's sectors, so that small records tear too.
    void apply_torn(std::string& file, Random& random) const {
        for (std::size_t at = 0, size = 0; at < bytes.size(); at += size) {
            size = 1 + random.below(bytes.size());
            if (random.one_in(2)) {
                Change{offset + at, bytes.substr(at, size)}.apply(file);
            }
        }
    }
};

[[noreturn]] void fail(int error, const std::string& path) {
    throw journal::DiskError(error, "change", path);
}

[[noreturn]] void fail_sync(const std::string& path) {
    throw journal::SyncError(EIO, "change", path);
}

}  // namespace

struct FakeDisk::Node {
    std::string cached;
    std::string synced;
    std::vector<Change> unsynced;

    void change(Change change) {
        change.apply(cached);
        unsynced.push_back(std::move(change));
    }

    std::string after_power_loss(Loss loss, Random& random) const {
        auto file = synced;
        for (const auto& change : unsynced) {
            if (loss == Loss::nothing || (loss == Loss::random && random.one_in(2))) {
                change.apply(file);
            } else if (loss == Loss::random && random.one_in(2)) {
                change.apply_torn(file, random);
            }
        }
        return file;
    }
};

class FakeDisk::OpenFile final : public journal::File {
public:
    OpenFile(FakeDisk& disk, std::string name, std::shared_ptr<Node> node, Access access)
        : disk_(disk), name_(std::move(name)), node_(std::move(node)), access_(access) {}

    std::uint64_t size() const override { return node_->cached.size(); }

    bool is_in_place() const override {
        const auto found = disk_.cached_.find(name_);
        return found != disk_.cached_.end() && found->second == node_;
    }

    std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) const override {
        return node_->cached.copy(reinterpret_cast<char*>(bytes.data()), bytes.size(),
                                  std::min(offset, size()));
    }

    void write(std::uint64_t offset, std::span<const std::byte> bytes) override {
        const bool works = begin(Kind::write);
        const auto room = disk_.copies_on_write ? disk_.free_bytes()
                                                : most_size() - std::min(most_size(), offset);
        const auto count = std::min<std::uint64_t>(works ? bytes.size() : bytes.size() / 2, room);
        if (count > 0) {
            node_->change({offset, {reinterpret_cast<const char*>(bytes.data()), count}});
        }
        require(works, EIO);
        require(count == bytes.size(), ENOSPC);
    }

    void reserve(std::uint64_t wanted) override {
        require(begin(Kind::reserve), EIO);
        node_->change({std::min(wanted, most_size())});
        require(size() >= wanted, ENOSPC);
    }

    void truncate(std::uint64_t wanted) override {
        require(begin(Kind::truncate), EIO);
        node_->change({.offset = wanted, .is_cut = true});
    }

    void sync() override {
        const bool works = begin(Kind::sync);
        const auto changes = std::exchange(node_->unsynced, {});
        if (!works) {
            fail_sync(disk_.path(name_));
        }
        for (const auto& change : changes) {
            change.apply(node_->synced);
        }
    }

private:
    bool begin(Kind kind) {
        require(access_ == Access::write, EBADF);
        return disk_.begin(kind, name_);
    }

    void require(bool holds, int error) const {
        if (!holds) {
            fail(error, disk_.path(name_));
        }
    }

    std::uint64_t most_size() const { return size() + disk_.free_bytes(); }

    FakeDisk& disk_;
    std::string name_;
    std::shared_ptr<Node> node_;
    Access access_;
};

void FakeDisk::Move::apply(Entries& entries) const {
    entries.erase(from);
    if (!to.empty()) {
        entries[to] = node;
    }
}

FakeDisk::FakeDisk(const Files& files) {
    for (const auto& [name, bytes] : files) {
        cached_[name] = std::make_shared<Node>(Node{bytes, bytes});
    }
    synced_ = cached_;
}

Files FakeDisk::files() const {
    Files files;
    for (const auto& [name, node] : cached_) {
        files[name] = node->cached;
    }
    return files;
}

Files FakeDisk::after_power_loss(Loss loss, std::uint64_t seed) const {
    Random random(seed);
    auto entries = synced_;
    for (const auto& move : unsynced_) {
        if (loss == Loss::random ? random.one_in(2) : loss != Loss::everything) {
            move.apply(entries);
        }
    }
    Files files;
    for (const auto& [name, node] : entries) {
        files[name] = node->after_power_loss(loss, random);
    }
    return files;
}

std::unique_ptr<FakeDisk> FakeDisk::after_kill() const {
    std::map<const Node*, std::shared_ptr<Node>> copies;
    const auto copy_of = [&](const std::shared_ptr<Node>& node) {
        auto& copy = copies[node.get()];
        if (node && !copy) {
            copy = std::make_shared<Node>(*node);
        }
        return copy;
    };
    auto disk = std::make_unique<FakeDisk>();
    for (const auto& [name, node] : cached_) {
        disk->cached_[name] = copy_of(node);
    }
    for (const auto& [name, node] : synced_) {
        disk->synced_[name] = copy_of(node);
    }
    for (const auto& move : unsynced_) {
        disk->unsynced_.push_back({move.from, move.to, copy_of(move.node)});
    }
    return disk;
}

void FakeDisk::flip(const std::string& name, std::uint64_t offset) {
    Node& node = *cached_.at(name);
    node.synced.at(offset) = node.cached.at(offset) ^= 1;
}

std::uint64_t FakeDisk::used_bytes() const {
    std::uint64_t bytes = 0;
    for (const auto& [name, node] : cached_) {
        bytes += node->cached.size();
    }
    return bytes;
}

std::uint64_t FakeDisk::free_bytes() const {
    return capacity_bytes == UINT64_MAX ? unmeasured_bytes
                                        : capacity_bytes - std::min(capacity_bytes, used_bytes());
}

std::optional<std::uint64_t> FakeDisk::size_of(const std::string& name) const {
    const auto found = cached_.find(name);
    return found == cached_.end() ? std::nullopt : std::optional{found->second->cached.size()};
}

std::string FakeDisk::path(const std::string& name) const {
    return name.empty() ? "data" : "data/" + name;
}

std::vector<std::string> FakeDisk::list() const {
    std::vector<std::string> names;
    names.reserve(cached_.size());
    for (const auto& [name, node] : cached_) {
        names.push_back(name);
    }
    std::ranges::reverse(names);  // A real listing is not sorted either.
    return names;
}

std::shared_ptr<journal::File> FakeDisk::open(const std::string& name, Access access) {
    const auto found = cached_.find(name);
    return found == cached_.end() ? nullptr
                                  : std::make_shared<OpenFile>(*this, name, found->second, access);
}

std::shared_ptr<journal::File> FakeDisk::create(const std::string& name) {
    begin_or_throw(Kind::create, name);
    if (const auto found = cached_.find(name); found != cached_.end()) {
        found->second->change({.is_cut = true});
    } else {
        change({.to = name, .node = std::make_shared<Node>()});
    }
    return open(name, Access::write);
}

void FakeDisk::rename(const std::string& from, const std::string& to) {
    begin_or_throw(Kind::rename, from);
    if (!cached_.contains(from)) {
        fail(ENOENT, path(from));
    }
    change({from, to, cached_.at(from)});
}

void FakeDisk::remove(const std::string& name) {
    begin_or_throw(Kind::remove, name);
    change({.from = name});
}

void FakeDisk::sync() {
    if (!begin(Kind::sync_directory, {})) {
        fail_sync(path({}));
    }
    synced_ = cached_;
    unsynced_.clear();
}

bool FakeDisk::begin(Kind kind, const std::string& name) {
    if (steps_ >= crash_step_) {
        throw Crash{};
    }
    const Step step{kind, name};
    before_step(step);
    const bool works = !fails(step);
    ++steps_;
    return works;
}

void FakeDisk::begin_or_throw(Kind kind, const std::string& name) {
    if (!begin(kind, name)) {
        fail(EIO, path(name));
    }
}

void FakeDisk::change(Move move) {
    move.apply(cached_);
    unsynced_.push_back(std::move(move));
}

}  // namespace ecsd::test
