#include "toolchains/kits/choices.h"

#include "toolchains/backends/backend.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/libraries/detect.h"
#include "toolchains/libraries/loader.h"

namespace kitprobe {
namespace {

void check_compiler(const Host& host, const Framework& framework, const Compiler& compiler, const CompilerFacts& facts,
                    Findings& found) {
  const std::string fix =
      "Use another compiler; `kitprobe kits`, with the same `--match-python`, lists those that fit.";
  if (facts.library == StandardLibrary::libcxx) {
    found.push_back(
        {Code::cxx11_abi_mismatch,
         fmt::format("{} was built with libstdc++, and {} uses libc++.", framework.label(), compiler.label()),
         compiler.cxx.text(), fix});
  } else if (framework.kind == Framework::Kind::torch && facts.family == Family::gcc && facts.version.major() < 9) {
    found.push_back({Code::host_compiler_too_old,
                     fmt::format("The headers of {} need GCC 9 or later.", framework.label()), compiler.cxx.text(),
                     fix});
  } else if (is_too_old_for(host.files, framework.libstdcxx, facts)) {
    found.push_back({Code::libstdcxx_runtime_too_old,
                     fmt::format("{} loads an older libstdc++ than that of {}, so an extension may not import.",
                                 framework.python, compiler.label()),
                     framework.libstdcxx.text(), fix, Severity::warning});
  }
}

// An extension shares its process with these, so it must be built against them.
void take_wheels(const Host& host, const Inventory& inventory, const Framework& framework, Kit& kit) {
  const Path wheels = resolve(host.files, framework.root.parent() / backend_of(kit).places.wheel_package);
  for (const Library& library : inventory.libraries) {
    const bool is_taken = has(map_to(kit.libraries, &Library::kind), library.kind);
    if (!is_taken && !library.kind->is_part_of_toolkit() && library.file.is_within(wheels))
      kit.libraries.push_back(library);
  }
}

// Those of the Python that is wanted, each with oneDNN's headers where the machine has them.
std::vector<Framework> frameworks_wanted(const Host& host, const Inventory& inventory, const Requirements& wanted) {
  std::vector<Framework> frameworks = inventory.frameworks;
  std::erase_if(frameworks, [&](const Framework& one) { return one.python != wanted.python; });
  for (Framework& framework : frameworks) {
    const auto major = int_after(framework.onednn.name(), ".so.");
    const Library* fitting = first_where(inventory.libraries, [&](const Library& one) {
      return one.kind->name == "onednn" && one.version.major() == major &&
             has_whole_onednn_headers(host.files, one.include_dir);
    });
    if (framework.onednn_headers.empty() && fitting != nullptr) framework.onednn_headers = fitting->include_dir;
    // They would only be held against GPUs that the extension is not meant for.
    if (wanted.gpu == GpuMode::off && !inventory.gpu.gpus.empty()) framework.architectures.clear();
  }
  return frameworks;
}

}  // namespace

void follow_frameworks(const Pairing& pairing, Kit& kit) {
  kit.frameworks = frameworks_wanted(pairing.host, pairing.inventory, pairing.wanted);
  for (const Framework& framework : kit.frameworks) {
    kit.standard = std::max(kit.standard, framework.standard);
    const auto& toolkit = kit.toolkit;
    if (toolkit && !framework.cuda.empty()) take_wheels(pairing.host, pairing.inventory, framework, kit);
    if (!toolkit || !toolkit->facts || !pairing.inventory.gpu.gpus.empty()) continue;
    Architectures both = framework.architectures;
    const Strings known = map_to(toolkit->facts->architectures, &Architecture::name);
    std::erase_if(both, [&](const Architecture& one) { return !has(known, one.name()); });
    if (!both.empty()) kit.architectures = both;
  }
}

void enforce_frameworks(const Pairing& pairing, Kit& kit) {
  Findings& found = kit.findings;
  for (const Framework& framework : kit.frameworks) {
    if (framework.problem) {
      found.push_back(*framework.problem);
      continue;
    }

    if (kit.compiler.facts) check_compiler(pairing.host, framework, kit.compiler, *kit.compiler.facts, found);
    if (kit.standard < framework.standard) {
      found.push_back({Code::standard_too_old, fmt::format("{} needs C++{}.", framework.label(), framework.standard),
                       "", fmt::format("Use `--std {}`, or leave it out.", framework.standard)});
    }
    if (framework.has_cxx11_abi != kit.frameworks.front().has_cxx11_abi) {
      found.push_back({Code::cxx11_abi_mismatch, "PyTorch and PaddlePaddle differ in the ABI of libstdc++.",
                       framework.python.text(), "Give each an environment of its own."});
    }
    if (!framework.onednn.empty() && framework.onednn_headers.empty()) {
      found.push_back({Code::onednn_macro_mismatch,
                       fmt::format("{} has oneDNN, whose headers are not here, so PADDLE_WITH_DNNL is left undefined.",
                                   framework.label()),
                       fmt::format("{} has no whole dnnl.hpp to go with it", framework.onednn),
                       "An operator that uses only paddle/extension.h does not need it. For others, install oneDNN's "
                       "headers of that major version, and name their prefix with `--search`."});
    }
  }
}

}  // namespace kitprobe
