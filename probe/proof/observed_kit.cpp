#include "probe/proof/observed_kit.h"

#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// What the build has settled, no table may overrule.
bool is_about_requirements(const Finding& finding) {
  return has(std::array{Code::requirement_unmet, Code::library_missing, Code::tensorrt_missing,
                        Code::library_cuda_mismatch, Code::toolkit_incomplete, Code::framework_missing,
                        Code::torch_cuda_mismatch, Code::cxx11_abi_mismatch, Code::filesystem_missing},
             finding.code);
}

}  // namespace

std::optional<Kit> kit_shown_by(const BuildRecord& record, const Pairing& pairing, const Environment& of_build,
                                const Paths& search_dirs) {
  // Which compiler a ccache link or a script leads to depends on the build's own PATH.

  Host host = pairing.host.with(pairing.host.files, of_build);
  host.own_program = {};  // the GPUs do not matter here, and waking their driver is slow
  const Backend& backend = default_backend();
  const Path cxx(record.value("CMAKE_CXX_COMPILER"), host.environment.syntax());
  const Path device_compiler(record.value(backend.cmake_variable("COMPILER")), host.environment.syntax());
  if (cxx.empty()) return std::nullopt;

  SearchOptions search = pairing.wanted.search_options(search_dirs);
  search.compilers.push_back(cxx);
  if (device_compiler.is_absolute()) search.toolkits.push_back(device_compiler);
  Inventory inventory = discover(host, search);
  std::erase_if(inventory.libraries, [&](const Library& library) {
    return std::ranges::none_of(record.linked,
                                [&](const Path& file) { return same_file(host.files, file, library.file); });
  });

  const Compiler* compiler = inventory.compiler_at(host.files, cxx);
  const Toolkit* toolkit = first_where(inventory.toolkits, [&](const Toolkit& one) {
    return device_compiler.is_absolute() && backend.is_named_by(host, one, device_compiler);
  });
  if (compiler == nullptr || !compiler->facts ||
      (device_compiler.is_absolute() && (toolkit == nullptr || !toolkit->facts))) {
    return std::nullopt;
  }
  Kit kit = Pairing{host, inventory, pairing.wanted, pairing.project}.pair(
      toolkit ? std::optional(*toolkit) : std::nullopt, *compiler);
  std::erase_if(kit.findings, std::not_fn(is_about_requirements));
  kit.architectures = record.trace.architectures;
  for (const std::string& text :
       kit.architectures.empty() ? record.values(backend.cmake_variable("ARCHITECTURES")) : Strings()) {
    if (const auto named = Architecture::parse(text)) kit.architectures.push_back(*named);  // the build stopped early
  }
  kit.generator = parse_generator(record.value("CMAKE_GENERATOR")).value_or(kit.generator);
  kit.build_program.path = Path(record.value("CMAKE_MAKE_PROGRAM"), host.environment.syntax());
  return kit;
}

}  // namespace kitprobe
