#pragma once

#include <cstdint>
#include <map>

#include "sim/cudart/error.h"

namespace warpline::cudart {

/// The objects behind one type of opaque handle. No number is used twice, so a stale handle is always caught.
template <class Handle, class Object>
class Handles {
 public:
  Handle add(Object object) {
    static std::uintptr_t next = 0x100;
    return objects_.emplace(Handle{next++}, std::move(object)).first->first;
  }

  Object& operator[](Handle handle) {
    require(objects_.contains(handle), Error::InvalidResourceHandle);
    return objects_.at(handle);
  }

  void remove(Handle handle) { require(objects_.erase(handle) == 1, Error::InvalidResourceHandle); }

 private:
  std::map<Handle, Object> objects_;
};

}  // namespace warpline::cudart
