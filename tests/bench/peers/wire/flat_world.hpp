#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "bench/peers/wire/messages.hpp"

namespace bench::wire {

/// One array for each column. It trusts every handle.
struct FlatWorld {
    explicit FlatWorld(std::uint32_t size) : handles(size), positions(size), velocities(size) {
        for (std::uint32_t slot = 0; slot < size; ++slot) {
            handles[slot] = {slot, 1};
        }
    }

    void get(const char* request, std::size_t count, char* reply) const {
        gather(positions.data(), request, count, reply);
        gather(velocities.data(), request, count, reply + count * sizeof(Position));
    }

    void set(const char* request, std::size_t count) {
        const char* values = request + count * sizeof(Handle);
        scatter(positions.data(), request, count, values);
        scatter(velocities.data(), request, count, values + count * sizeof(Position));
    }

    AlignedVector<Handle> handles;
    AlignedVector<Position> positions;
    AlignedVector<Velocity> velocities;

private:
    static std::uint32_t slot_at(const char* request, std::size_t i) {
        Handle handle{};
        std::memcpy(&handle, request + i * sizeof handle, sizeof handle);
        return handle.slot;
    }

    template <class T>
    static void gather(const T* column, const char* request, std::size_t count, char* values) {
        for (std::size_t i = 0; i < count; ++i) {
            std::memcpy(values + i * sizeof(T), column + slot_at(request, i), sizeof(T));
        }
    }

    template <class T>
    static void scatter(T* column, const char* request, std::size_t count, const char* values) {
        for (std::size_t i = 0; i < count; ++i) {
            std::memcpy(column + slot_at(request, i), values + i * sizeof(T), sizeof(T));
        }
    }
};

}  // namespace bench::wire
