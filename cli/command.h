// A command is one file in this folder: a class derived from Command, and its Registration.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "arguments.h"

namespace tiepoint::cli {

enum class Exit : std::uint8_t {
  done = 0,  // Lost points are data.
  failed = 1,
  wrong_usage = 2,
  incomplete = 3,  // Done, but some frame gave no result.
};

class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  // Binds options to the command's members.
  virtual void declare(Arguments& arguments) = 0;
  // Throws OptionError for wrong usage, and anything else for a failure.
  virtual Exit run() = 0;
};

struct CommandEntry {
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Command> (*create)();
};

// Every registered command.
std::vector<CommandEntry>& commands();

// A constant of this type adds the command to the program.
template <class C>
struct Registration {
  Registration(std::string_view name, std::string_view summary) {
    commands().push_back(
        {name, summary, []() -> std::unique_ptr<Command> { return std::make_unique<C>(); }});
  }
};

// Reads the command line and runs its command, or prints the help or the version.
Exit run_command_line(int count, const char* const* words);

}  // namespace tiepoint::cli
