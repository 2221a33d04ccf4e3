#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "io/file.h"
#include "tiepoint/output.h"

namespace tiepoint {
namespace {

namespace fs = std::filesystem;

void check_replaceable(const fs::path& path, const OutputOptions& options, std::string_view what) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::exists(status)) return;
  for (const fs::path& input : options.inputs) {
    if (fs::equivalent(path, input, error))
      fail_file(path, "it is an input, and is never replaced");
  }
  if (!fs::is_regular_file(status)) fail_file(path, "it exists and is not an ordinary file");
  if (!options.force) fail_file(path, std::string(what) + "; use --force to replace it");
}

fs::path follow_link(const fs::path& path) {
  std::error_code error;
  const fs::path target = fs::is_symlink(path, error) ? fs::canonical(path, error) : path;
  return target.empty() ? path : target;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path, const OutputOptions& options)
    : path_(path), target_(follow_link(path)), partial_path_(target_.string() + ".partial") {
  check_replaceable(path_, options, "it exists");
  check_replaceable(partial_path_, options, "an unfinished run has written it");
  descriptor_ = ::open(partial_path_.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_errno(path_);
  // A file system without locks gives another error, and is written all the same.
  const bool taken = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (taken || ftruncate(descriptor_, 0) != 0) {
    const std::string cause = std::generic_category().message(errno);
    close(descriptor_);
    fail_file(path_, taken ? "it is already being written" : cause);
  }
}

OutputFile::~OutputFile() {
  if (!kept_) unlink(partial_path_.c_str());
  close(descriptor_);
}

void OutputFile::write(std::string_view bytes) { write_all(descriptor_, bytes, path_); }

void OutputFile::reserve(std::size_t bytes) {
  const off_t length = lseek(descriptor_, 0, SEEK_END);
  const off_t more = static_cast<off_t>(bytes) - length;
  errno = more > 0 ? posix_fallocate(descriptor_, length, more) : 0;
  if (errno != 0 && errno != EOPNOTSUPP) fail_errno(path_);
}

void OutputFile::truncate(std::size_t bytes) {
  const auto length = static_cast<off_t>(bytes);
  if (ftruncate(descriptor_, length) != 0 || lseek(descriptor_, length, SEEK_SET) != length) {
    fail_errno(path_);
  }
}

void OutputFile::commit() {
  // A network file system reports a full disk only when a descriptor is closed.
  if (close(fcntl(descriptor_, F_DUPFD_CLOEXEC, 0)) != 0) fail_errno(path_);
  kept_ = true;
  if (std::rename(partial_path_.c_str(), target_.c_str()) != 0) fail_errno(path_);
  flock(descriptor_, LOCK_UN);
}

}  // namespace tiepoint
