#include "io/byte_stream.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "io/file.h"

namespace tiepoint {

Descriptor::Descriptor(int number, const std::filesystem::path& path) : number_(number) {
  if (number < 0) fail_errno(path);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

ByteStream::ByteStream(const std::filesystem::path& path)
    : name_(is_standard_input(path) ? "standard input" : path.string()),
      descriptor_(is_standard_input(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                          : open(path.c_str(), O_RDONLY | O_CLOEXEC),
                  name_) {}

std::optional<std::uint64_t> ByteStream::remaining() const {
  struct stat status{};
  if (fstat(descriptor(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::max<off_t>(status.st_size - lseek(descriptor(), 0, SEEK_CUR), 0) + peeked_.size();
}

const std::string& ByteStream::peek(std::size_t bytes) {
  std::string start(bytes, '\0');
  start.resize(read(start.data(), bytes));
  return peeked_ = start + peeked_;
}

std::size_t ByteStream::read(void* to, std::size_t bytes) {
  std::size_t done = peeked_.copy(static_cast<char*>(to), bytes);
  peeked_.erase(0, done);
  while (done < bytes) {
    const ssize_t count = ::read(descriptor(), static_cast<char*>(to) + done, bytes - done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_errno(name_);
    done += std::max<ssize_t>(count, 0);
  }
  return done;
}

std::size_t ByteStream::skip(std::size_t bytes) {
  if (bytes == 0) return 0;
  if (peeked_.empty() && remaining() >= bytes) {
    if (lseek(descriptor(), static_cast<off_t>(bytes), SEEK_CUR) < 0) fail_errno(name_);
    return bytes;
  }
  std::array<char, 1 << 16> unwanted;  // NOLINT(*-member-init): never read.
  std::size_t done = 0;
  while (const std::size_t count = read(unwanted.data(), std::min(bytes - done, unwanted.size()))) {
    done += count;
  }
  return done;
}

std::string ByteStream::read_line(std::size_t most) {
  std::string line;
  for (char byte = 0; byte != '\n' && line.size() < most && read(&byte, 1) == 1;) line += byte;
  return line;
}

}  // namespace tiepoint
