#include "probe/project/git.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {

Findings check_against_git(const Host& host, const Path& file) {
  Paths dirs = host.environment.paths("PATH");
  std::erase_if(dirs, std::not_fn(&Path::is_absolute));
  const auto git = find_program(host.files, dirs, "git");
  if (!git) return {};
  const auto status_of = [&](const Strings& query) {
    Strings arguments{"-c", "core.fsmonitor=false"};  // a repository's own setting could name a program to run
    append(arguments, query);
    append(arguments, {"--", file.name()});
    const Outcome outcome = host.processes.run({.program = *git,
                                                .arguments = arguments,
                                                .environment = host.environment,
                                                .dir = file.parent(),
                                                .deadline = host.deadline});
    return outcome.ending == Ending::exited ? outcome.status : -1;
  };

  if (status_of({"ls-files", "--error-unmatch"}) == 0) {
    return {{Code::presets_tracked, fmt::format("git tracks {}, which holds this machine's paths.", file.name()),
             file.text(), fmt::format("Run `git rm --cached {0}`, and add {0} to .gitignore.", file.name())}};
  }
  if (status_of({"check-ignore", "--quiet"}) != 1) return {};
  return {{Code::presets_not_ignored,
           fmt::format("git does not ignore {}, which holds this machine's paths.", file.name()), file.text(),
           "Add it to .gitignore."}};
}

}  // namespace kitprobe
