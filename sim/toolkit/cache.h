#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace warpline::toolkit {

/// A digest of everything that a cached file depends on.
class CacheKey {
 public:
  CacheKey& add(std::string_view bytes);
  /// Where the file for this key is kept, whether or not it is there yet.
  std::filesystem::path file(std::string_view suffix) const;

 private:
  std::string digest_;
};

/// Keeps other threads and processes off one entry of the cache, so that parallel runs make it once.
class CacheLock {
 public:
  explicit CacheLock(const std::filesystem::path& entry);
  ~CacheLock();
  CacheLock(const CacheLock&) = delete;
  CacheLock& operator=(const CacheLock&) = delete;

 private:
  int descriptor_;
};

/// The contents of `entry`, from `make` if they are not cached. `make` gets a scratch folder.
std::string cached(const std::filesystem::path& entry,
                   const std::function<std::string(const std::filesystem::path& scratch)>& make);

}  // namespace warpline::toolkit
