#include "probe/diagnose/hazards.h"

#include "probe/diagnose/logs.h"
#include "probe/system/disk.h"
#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"

namespace kitprobe {

Findings try_hazardous_headers(const Host& host, const Kit& kit, const std::string& fingerprint) {
  if (!kit.toolkit || host.is_windows() || host.processor != "x86_64") return {};
  const std::string query = "immintrin.h with " + fingerprint;
  auto outcome = host.tool_cache.look_up(query);
  if (!outcome) {
    const TemporaryDirectory scratch;
    write_file(scratch.path() / "intrinsics.cu", "#include <immintrin.h>\n");
    outcome = host.processes.run(
        {.program = kit.toolkit->compiler,
         .arguments = {backend_of(kit).host_compiler_flags.front(), kit.compiler.cxx.text(), "-c", "intrinsics.cu"},
         .environment = host.environment,
         .dir = scratch.path(),
         .deadline = host.deadline * 3});
    if (outcome->ending == Ending::exited) host.tool_cache.store(query, *outcome, {});
  }
  const auto cause = cause_in(read_log(outcome->out + outcome->err));
  return cause ? Findings{cause->as(Severity::warning)} : Findings();
}

}  // namespace kitprobe
