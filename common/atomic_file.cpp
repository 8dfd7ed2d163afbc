#include "common/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <climits>
#include <cstdio>

#include "common/error.hpp"
#include "common/files.hpp"

namespace pskit {
namespace {

[[noreturn]] void fail_to_write(const std::string& path, int code) {
  const std::string directory = directory_of(path);
  if (code == ENOENT && !exists(directory)) {
    fail("cannot write {}: the directory {} does not exist; create it, or choose another path",
         path, directory);
  }
  const bool is_full = code == ENOSPC || code == EDQUOT;
  const std::string advice =
      is_full ? "; free some space, or choose another path" : limit_advice(code);
  fail("cannot write {}: {}{}", path, errno_text(code),
       advice.empty() ? "; choose another path" : advice);
}

// A hidden file in the target's directory, so that the rename stays on one file system.
class Draft {
 public:
  explicit Draft(std::string target) : target_(std::move(target)) {
    for (int attempt = 0; !fd_; ++attempt) {
      path_ = fmt::format("{}/.pskit-{}-{}.tmp", directory_of(target_), ::getpid(), attempt);
      fd_.reset(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
      if (!fd_ && errno != EEXIST) fail_to_write(target_, errno);
    }
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!path_.empty()) ::unlink(path_.c_str());
  }

  void append(std::string_view piece) {
    if (!write_all(fd_.get(), piece)) fail_to_write(target_, errno);
  }

  void finish(std::string_view last_piece = "") {
    append(last_piece);
    // Network file systems report a full disk only at close.
    if (::close(fd_.release()) != 0) fail_to_write(target_, errno);
  }

  void replace_target() {
    if (::rename(path_.c_str(), target_.c_str()) != 0) fail_to_write(target_, errno);
    path_.clear();
  }

  bool become_target_if_free() {
    if (::link(path_.c_str(), target_.c_str()) == 0) return true;
    if (errno == EEXIST || exists(target_)) return false;
    replace_target();  // a file system without hard links
    return true;
  }

 private:
  std::string target_;
  std::string path_;
  UniqueFd fd_;
};

}  // namespace

bool is_special_file(const std::string& path) {
  return exists(path) && !is_regular_file(path) && !is_directory(path);
}

void require_writable(const std::string& path) {
  if (is_directory(path)) fail("cannot write {}: it is a directory; name a file", path);
  if (base_name(path).size() > NAME_MAX) fail_to_write(path, ENAMETOOLONG);
  if (exists(path) && ::access(path.c_str(), W_OK) != 0) fail_to_write(path, errno);
  if (!is_special_file(path)) Draft(real_path(path)).finish("\n");
}

void replace_file(const std::string& path, std::string_view content) {
  replace_file(path, [&](const ByteSink& write) { write(content); });
}

void replace_file(const std::string& path, const std::function<void(const ByteSink&)>& produce) {
  if (is_special_file(path)) {
    const UniqueFd fd(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!fd) fail_to_write(path, errno);
    produce([&](std::string_view piece) {
      if (!write_all(fd.get(), piece)) fail_to_write(path, errno);
    });
    return;
  }
  Draft draft(real_path(path));
  produce([&](std::string_view piece) { draft.append(piece); });
  draft.finish();
  draft.replace_target();
}

bool create_file(const std::string& path, std::string_view content) {
  Draft draft(path);
  draft.finish(content);
  return draft.become_target_if_free();
}

}  // namespace pskit
