// libpng with exceptions in place of longjmp.
#pragma once

#include <png.h>

#include <csetjmp>
#include <filesystem>
#include <new>
#include <string>
#include <utility>

#include "io/file.h"

namespace tiepoint {

class PngSession {
 public:
  enum class Mode : bool { read, write };

  PngSession(std::filesystem::path path, Mode mode) : path_(std::move(path)), mode_(mode) {
    const auto create = mode == Mode::read ? png_create_read_struct : png_create_write_struct;
    png_ = create(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
    if (png_ == nullptr) throw std::bad_alloc();
    info_ = png_create_info_struct(png_);
  }
  PngSession(const PngSession&) = delete;
  PngSession& operator=(const PngSession&) = delete;
  ~PngSession() {
    if (mode_ == Mode::read) {
      png_destroy_read_struct(&png_, &info_, nullptr);
    } else {
      png_destroy_write_struct(&png_, &info_);
    }
  }

  // Runs calls(png, info). An error jumps out of it, so it may own nothing with a destructor.
  template <class Calls>
  void run(const Calls& calls) {
    // NOLINTNEXTLINE(*-setjmp-longjmp, cert-err52-cpp): libpng's only way to report an error.
    if (setjmp(png_jmpbuf(png_)) != 0) fail_file(path_, message_);
    calls(png_, info_);
  }

 private:
  static void on_error(png_structp png, png_const_charp message) {
    std::string& kept = static_cast<PngSession*>(png_get_error_ptr(png))->message_;
    kept = message;
    if (kept == "Read Error") kept = "the file is cut off";
    png_longjmp(png, 1);
  }

  std::filesystem::path path_;
  Mode mode_;
  std::string message_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
};

}  // namespace tiepoint
