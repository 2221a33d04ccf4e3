#include <algorithm>

#include "job.h"
#include "tiepoint/parboil.h"

namespace tiepoint::cli {
namespace {

class Sad final : public Command {
 public:
  void declare(Arguments& arguments) override {
    const auto set_inputs = [this](std::string_view text) {
      if (std::ranges::count(text, ',') != 1 || text.starts_with(',') || text.ends_with(',')) {
        fail_value("input", text, "two files with a comma between them");
      }
      reference_ = text.substr(0, text.find(','));
      current_ = text.substr(text.find(',') + 1);
    };
    arguments
        .custom("-i,--input", "REF,CUR", "The earlier and the later picture, in Parboil's format",
                set_inputs)
        .required = true;
    arguments.option("-o,--output", "FILE", output_,
                     "Where to write Parboil's six rows of the table");
    job_.declare_common(arguments);
  }

  Exit run() override {
    const Device used =
        run_parboil(reference_, current_, output_, job_.output_options(), job_.device());
    return job_.finish(used, "the whole table");
  }

 private:
  Job job_;
  std::filesystem::path reference_;
  std::filesystem::path current_;
  std::filesystem::path output_;
};

const Registration<Sad> kSad("sad", "Compute a table of block differences as Parboil's sad does");

}  // namespace
}  // namespace tiepoint::cli
