#include "probe/proof/identity.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/pins.h"
#include "toolchains/model/advice.h"

namespace kitprobe {
namespace {

// The preset's standard if it is below C++17, or else empty. The suite raises it to 17, but the project would get it.
std::string standard_below_17(const BuildRecord& build, const std::string& language) {
  std::string standard = build.value("CMAKE_" + language + "_STANDARD");
  for (const std::string& flag :
       standard.empty() ? shell_words(build.value("CMAKE_" + language + "_FLAGS")) : Strings()) {
    if (contains(flag, "std") && contains(flag, "++")) standard = after(flag, "++").value_or("");
  }
  return has(std::array{"98", "03", "0x", "11", "1y", "14"}, standard) ? standard : "";
}

Paths matching_names(const Paths& files, std::string_view pattern) {
  return filtered(files, [&](const Path& file) { return fits_pattern(lowercase(file.name()), pattern); });
}

// Of its API. HIP's is not always that of the ROCm around it.
std::string release_of(const Toolkit& toolkit) {
  return (toolkit.is_cuda() ? toolkit.version() : toolkit.header_version).first(2).text();
}

// A distribution gives clang a directory of links, such as /usr/lib/cuda.
bool is_of_distribution(const Toolkit& toolkit, const Path& found) {
  return toolkit.is_in_system_dirs() && found.parent().text() == "/usr/lib";
}

class IdentityCheck {
 public:
  IdentityCheck(const Host& host, const Kit& kit, const BuildRecord& build, const Variables& observed)
      : host_(host), kit_(kit), backend_(backend_of(kit)), build_(build), observed_(observed) {}

  const Findings& findings() const { return findings_; }

  void cxx_compiler(const CompilerFacts& facts) {
    expect_compiler("The C++ compiler", build_.value("CMAKE_CXX_COMPILER"));
    // _MSC_FULL_VER is cl's version without its dots.
    const bool is_cl = facts.msvc && facts.family == Family::msvc;
    const std::string version = is_cl ? replace_all(facts.msvc->cl.text(), ".", "") : facts.version.text();
    expect_reported("The C++ compiler", reported("cxx-compiler"), fmt::format("{} {}", name_of(facts.family), version));
  }

  void processor() {
    const auto or_own = [&](const std::string& other) { return other.empty() ? host_.processor : other; };
    expect_equal("The processor", or_own(build_.cross_processor), or_own(kit_.cross_processor()));
    // The kit replaces the compilers of a project's own toolchain file, which may have been for another processor.
    const auto declared = Target::parse(build_.value("CMAKE_SYSTEM_PROCESSOR"));
    if (build_.value("CMAKE_CROSSCOMPILING") != "TRUE" || !declared ||
        declared->processor == or_own(kit_.cross_processor()))
      return;
    findings_.push_back({Code::identity_mismatch,
                         fmt::format("The preset says that it builds for {}, and its compiler builds for {}.",
                                     declared->processor, or_own(kit_.cross_processor())),
                         "CMAKE_SYSTEM_PROCESSOR is " + build_.value("CMAKE_SYSTEM_PROCESSOR"),
                         fmt::format("To cross-compile, use `kitprobe setup --target {}`.", *declared)});
  }

  void host_compiler() {
    expect_compiler(backend_.compiler_name + "'s host compiler", build_.trace.host_compiler.text());
  }

  void prescribed_choices(const CompilerFacts& facts) {
    if (!kit_.compiler.cc.empty()) expect_compiler("The C compiler", build_.value("CMAKE_C_COMPILER"));
    const std::string library =
        facts.msvc ? "msvc" : fmt::format("{} {}", name_of(facts.library), facts.library_release);
    expect_reported(reported("cxx-library").starts_with(library), "The C++ library", reported("cxx-library"), library);
    if (facts.msvc && is_visual_studio(kit_.generator))
      expect_equal("The Windows SDK", build_.value("CMAKE_VS_WINDOWS_TARGET_PLATFORM_VERSION"), facts.msvc->sdk.text());
    if (!kit_.toolkit) return;
    // No two builds of cl.exe share a version, and device_compiler() compares the one that built each kind of source.
    if (!facts.msvc && !kit_.device_compiler) host_compiler();
    expect_equal("The list of architectures", text_of(build_.trace.architectures, ","),
                 text_of(kit_.architectures, ","));
    const int standard = observed_standard(observed_, "cuda-standard");
    expect_reported(standard >= kit_.standard, "The standard of " + backend_.language + " sources",
                    std::to_string(standard), std::to_string(kit_.standard));
  }

  void device_compiler(const Toolkit& toolkit) {
    const CompilerTrace& trace = build_.trace;
    const std::string named = build_.value(backend_.cmake_variable("COMPILER"));
    const std::string& name = backend_.compiler_name;
    if (const auto& own = kit_.device_compiler) {
      expect(!named.empty() && own->answers_to(host_.files, host_.path(named)), name, named, own->cxx.text());
      expect_reported(name, reported(name), own->facts.value_or(CompilerFacts()).version.text());
      expect(backend_.vendor->is_named_by(host_, toolkit, trace.toolkit) || is_of_distribution(toolkit, trace.toolkit),
             "The toolkit", trace.toolkit.text(), toolkit.root.text());
    } else {
      expect(!named.empty() && backend_.vendor->is_named_by(host_, toolkit, host_.path(named)), name, named,
             toolkit.compiler.text());
      expect_file(name, trace.compiler_dir / toolkit.real_compiler.name(), toolkit.real_compiler);
      expect_reported(name, reported(name), toolkit.version().text());
    }
    for (const auto& [helper, file] : toolkit.helpers)
      expect_file(helper, trace.helpers.contains(helper) ? trace.helpers.at(helper) : Path(), file);
  }

  // clang goes together with any compiler that has the same C++ library.
  void host_code_of_device_sources() {
    if (!build_.can_be_run()) return host_compiler();
    const auto described = [&](const std::string& compiler, const std::string& library) {
      return kit_.device_compiler ? reported(library)
                                  : fmt::format("{} with {}", reported(compiler), reported(library));
    };
    const std::string for_device = described("cuda-host-compiler", "cuda-host-library");
    const std::string for_cxx = described("cxx-compiler", "cxx-library");
    if (for_device == for_cxx) return;
    findings_.push_back(
        {Code::host_compiler_mixed, backend_.language + " and C++ sources were built with different compilers.",
         fmt::format("{} used {}; C++ sources got {}", backend_.compiler_name, for_device, for_cxx),
         kit_.device_compiler
             ? "Use that clang for C++ too, or the GCC whose library it takes."
             : fmt::format("Give CMAKE_{0}_HOST_COMPILER and {0}HOSTCXX the value of CMAKE_CXX_COMPILER.",
                           backend_.language)});
  }

  void headers(const Toolkit& toolkit) {
    const Vendor& vendor = *toolkit.backend->vendor;
    const Path header = toolkit.include_dir / vendor.runtime_header;
    const std::string pattern = header.name() + "*.h";
    const std::size_t before_headers = findings_.size();
    // MSBuild does not track the files under AppData, where a toolkit may be.
    if (!matching_names(build_.headers, pattern).empty() || !is_visual_studio(kit_.generator))
      expect_all(build_.headers, pattern, header.parent());
    expect_reported(fmt::format("The {} headers' version", uppercase(vendor.api)),
                    release_reported(vendor, "-headers").text(), release_of(toolkit));
    for (std::size_t index = before_headers; index < findings_.size(); ++index) {
      findings_[index].code = Code::header_version_mismatch;
    }
  }

  // clang and HIP include headers that a toolkit may lack, and the system's directories may have another toolkit's.
  void no_foreign_headers(const Toolkit& toolkit) {
    for (const Path& file : kit_.foreign_dirs.empty() ? Paths() : build_.headers) {
      const Path real = resolve(host_.files, file);
      const bool is_own = !toolkit.is_in_system_dirs() && file.normal().is_within(toolkit.root);
      if (is_own || std::ranges::none_of(kit_.foreign_dirs, [&](const Path& dir) { return real.is_within(dir); }))
        continue;
      findings_.push_back(
          {Code::toolkits_mixed, "The build read a header of another toolkit.", fmt::format("{} is {}", file, real),
           fmt::format("Install that header's package into {}, and put its headers first with -isystem.",
                       toolkit.root)});
      return;
    }
  }

  void runtime(const Toolkit& toolkit) {
    const Vendor& vendor = *backend_.vendor;
    const std::string runtime = (host_.is_windows() ? "" : "lib") + vendor.runtime_library + "*";
    const std::size_t before_runtime = findings_.size();
    expect_all(build_.linked, runtime, toolkit.library_dir);
    const bool is_from_toolkit = findings_.size() == before_runtime;
    const std::string said = reported(vendor.api + "-runtime");
    const Version release = release_reported(vendor, "-runtime");
    if ((said.empty() || !release.empty()) && !toolkit.may_use_drivers_runtime)
      expect_reported(fmt::format("The {} runtime's version", uppercase(vendor.api)), release.text(),
                      release_of(toolkit));
    const Path* linked =
        first_where(build_.linked, [&](const Path& file) { return fits_pattern(file.name(), runtime); });
    if (is_from_toolkit && findings_.size() > before_runtime && linked != nullptr && linked->name().ends_with(".a") &&
        !said.empty())
      findings_.back().fix = fmt::format("Reinstall the toolkit: its {} is of another release.", *linked);
    // Of the several directories of a split toolkit, the first that has the header counts.
    const std::string header = vendor.runtime_header + ".h";
    const Paths copies = map_to(build_.values(vendor.cmake_package + "_INCLUDE_DIRS"),
                                [&](const std::string& dir) { return as_path(dir) / header; });
    const Path* found = first_where(copies, [&](const Path& copy) { return exists(host_.files, copy); });
    expect_file(fmt::format("What find_package({}) found", vendor.cmake_package), found ? *found : Path(),
                toolkit.include_dir / header);
  }

  void library(const Library& library) {
    if (library.is_stub || !build_.can_be_run())
      return expect_all(build_.linked, lowercase(library.file.name()), library.file.parent());
    const Path loaded = as_path(reported(library.name() + "-file"));
    if (!same_file(host_.files, loaded, library.loaded_file())) {
      findings_.push_back(
          {library.kind->if_mixed,
           fmt::format("Programs load a different {} than they were linked with.", library.name()),
           fmt::format("linked {}, loaded {}", library.file, loaded),
           fmt::format("Take {} off {}.", loaded.parent(), host_.is_windows() ? "PATH" : "LD_LIBRARY_PATH")});
    }
    const auto built_for = parse_int(reported(library.name() + "-built-for"));
    if (!built_for || !kit_.toolkit || *built_for == kit_.toolkit->version().major()) return;
    findings_.push_back({Code::library_cuda_mismatch,
                         fmt::format("{} was built for CUDA {}.", library.name(), *built_for), loaded.text(),
                         "Install the one for this toolkit, and name its directory with `--search`."});
  }

 private:
  std::string reported(const std::string& key) const { return observed_.contains(key) ? observed_.at(key) : ""; }
  // The suite gives it as the runtime's number, or as MAJOR.MINOR. Empty if it is "unknown".
  Version release_reported(const Vendor& vendor, const std::string& key_ending) const {
    const std::string text = reported(vendor.api + key_ending);
    const auto number = parse_int(text);
    return number ? vendor.release_in(*number) : Version::parse(text).value_or(Version());
  }
  Path as_path(std::string_view text) const { return Path(text, host_.working_dir.syntax()); }

  // Reports each tool at most once, however many checks it fails.
  void expect(bool holds, const std::string& part, const std::string& found, const std::string& wanted) {
    const std::string message = part + " in the build was not the kit's.";
    if (holds || has(map_to(findings_, &Finding::message), message)) return;
    const auto evidence = fmt::format("the build shows {}, and the kit has {}", found.empty() ? "none" : found, wanted);
    findings_.push_back(worded_for(host_, general_finding(Code::identity_mismatch, evidence).saying(message)));
  }

  void expect_equal(const std::string& part, const std::string& found, const std::string& wanted) {
    expect(found == wanted, part, found, wanted);
  }

  // For what only a running program tells. Without an emulator, the files that the build used are all the evidence.
  void expect_reported(bool holds, const std::string& part, const std::string& found, const std::string& wanted) {
    if (build_.can_be_run()) expect(holds, part, found, wanted);
  }

  void expect_reported(const std::string& part, const std::string& found, const std::string& wanted) {
    expect_reported(found == wanted, part, found, wanted);
  }

  void expect_file(const std::string& part, const Path& found, const Path& wanted) {
    expect(found.is_absolute() && same_file(host_.files, found, wanted), part, found.text(), wanted.text());
  }

  void expect_compiler(const std::string& part, const std::string& found) {
    expect(!found.empty() && meets(host_, kit_.compiler, {.path = host_.path(found)}), part, found,
           kit_.compiler.cxx.text());
  }

  // There must be such a file, and every one must be the toolkit's.
  void expect_all(const Paths& used, std::string_view pattern, const Path& dir) {
    const Paths matching = matching_names(used, pattern);
    expect(!matching.empty(), std::string(before(pattern, "*")), "", dir.text());
    for (const Path& file : matching) expect_file(file.name(), file, dir / file.name());
  }

  const Host& host_;
  const Kit& kit_;
  const Backend& backend_;
  const BuildRecord& build_;
  const Variables& observed_;
  Findings findings_;
};

// If the build stopped before clang ran, this is the toolkit that CMake found.
Path toolkit_of_clang(const BuildRecord& build) {
  const std::string include_dir = build.value(build.backend->vendor->cmake_package + "_INCLUDE_DIRS");
  return build.trace.toolkit.empty() ? Path(include_dir).parent() : build.trace.toolkit;
}

// The build shows whether the tools work together, so of the pairing's findings only unmet requirements are kept.
bool is_about_requirements(const Finding& finding) {
  return has(std::array{Code::requirement_unmet, Code::library_missing, Code::tensorrt_missing,
                        Code::library_cuda_mismatch, Code::toolkit_incomplete, Code::framework_missing,
                        Code::torch_cuda_mismatch, Code::cxx11_abi_mismatch, Code::filesystem_missing},
             finding.code);
}

Architectures architectures_shown_by(const BuildRecord& build) {
  if (!build.trace.architectures.empty()) return build.trace.architectures;
  Architectures asked_for;  // the build stopped early
  for (const std::string& text : build.values(build.backend->cmake_variable("ARCHITECTURES"))) {
    if (const auto named = Architecture::parse(text)) asked_for.push_back(*named);
  }
  return asked_for;
}

}  // namespace

// Before a standard is published, compilers report some date after the one before it.
int observed_standard(const Variables& observed, const std::string& key) {
  const int date = observed.contains(key) ? parse_int(observed.at(key)).value_or(0) : 0;
  if (date > 202002) return 23;
  if (date > 201703) return 20;
  return date > 201402 ? 17 : 14;
}

Findings check_identity(const Host& host, const Kit& kit, bool is_prescribed, const BuildRecord& build,
                        const Variables& observed) {
  IdentityCheck check(host, kit, build, observed);
  const CompilerFacts facts = kit.compiler.facts.value_or(CompilerFacts());
  check.processor();
  check.cxx_compiler(facts);
  if (kit.toolkit) {
    check.device_compiler(*kit.toolkit);
    check.host_code_of_device_sources();
    check.headers(*kit.toolkit);
    if (kit.toolkit->layer) check.headers(*kit.toolkit->layer);
    if (kit.device_compiler || kit.toolkit->layer) check.no_foreign_headers(*kit.toolkit);
    check.runtime(*kit.toolkit);
  }
  if (is_prescribed) check.prescribed_choices(facts);
  for (const Library& library : kit.libraries) check.library(library);
  return check.findings();
}

BuiltWith built_with(const BuildRecord& build, const Variables& observed) {
  BuiltWith built{.architectures = build.trace.architectures, .generator = build.value("CMAKE_GENERATOR")};
  if (build.can_be_run() ? observed.contains("cuda-standard") : !build.value("SUITE_LANGUAGE").empty())
    built.backend = build.backend;
  for (const auto& [language, key] :
       {std::pair<std::string, std::string>("CXX", "cxx-standard"), {build.backend->language, "cuda-standard"}}) {
    // Where no program could say, only a standard that CMake was told counts.
    if (!build.can_be_run() && (language == "CXX" || built.backend != nullptr)) {
      const std::string told = build.value("CMAKE_" + language + "_STANDARD");
      built.standards.push_back(told.empty() ? " of the compiler's choice" : told);
    }
    if (!observed.contains(key)) continue;
    const std::string lower = standard_below_17(build, language);
    built.standards.push_back(lower.empty() ? std::to_string(observed_standard(observed, key)) : lower);
  }
  return built;
}

std::optional<Kit> kit_shown_by(const BuildRecord& build, const Pairing& pairing, const Environment& of_build,
                                const Paths& search_dirs) {
  // Which compiler a ccache link or a script leads to depends on the build's own PATH.
  Host host = pairing.host.with(pairing.host.files, of_build);
  host.own_program = {};  // the GPUs do not matter here, and waking their driver is slow
  const Backend& backend = *build.backend;
  const Path cxx(build.value("CMAKE_CXX_COMPILER"), host.environment.syntax());
  const Path device_compiler(build.value(backend.cmake_variable("COMPILER")), host.environment.syntax());
  if (cxx.empty()) return std::nullopt;

  SearchOptions search = pairing.wanted.search_options(search_dirs);
  search.compilers.push_back(cxx);
  // clang is a compiler like any other, and says where it found its toolkit. nvcc is part of its own.
  const bool is_clang = device_compiler.is_absolute() && backend.cmake_compiler_id == "Clang";
  const Path of_toolkit = is_clang ? toolkit_of_clang(build) : device_compiler;
  if (is_clang) search.compilers.push_back(device_compiler);
  for (const Path& path : {of_toolkit, host.path(build.value(backend.cmake_variable("COMPILER_ROCM_ROOT")))}) {
    if (path.is_absolute() && path != host.working_dir) search.toolkits.push_back(path);
  }
  if (!build.cross_processor.empty()) search.processors.push_back(build.cross_processor);
  Inventory inventory = discover(host, search).for_processor(build.cross_processor);
  inventory.cross.clear();  // the build has settled the processor, whichever was asked for
  std::erase_if(inventory.libraries, [&](const Library& library) {
    return std::ranges::none_of(build.linked,
                                [&](const Path& file) { return same_file(host.files, file, library.file); });
  });

  const Compiler* compiler = inventory.compiler_at(host.files, cxx);
  const Compiler* clang = is_clang ? inventory.compiler_at(host.files, device_compiler) : nullptr;
  const Pairing as_built{host, inventory, pairing.wanted, pairing.cmake_needs, {}, &backend};
  const Toolkit* toolkit = first_where(as_built.inventory.toolkits, [&](const Toolkit& one) {
    const auto is_its_header = [&](const Path& header) { return header.normal().is_within(one.include_dir); };
    return of_toolkit.is_absolute() &&
           (!one.has_other_target_dir || std::ranges::any_of(build.headers, is_its_header)) &&
           (backend.vendor->is_named_by(host, one, of_toolkit) || (is_clang && is_of_distribution(one, of_toolkit)));
  });
  if (compiler == nullptr || !compiler->facts || (is_clang && (clang == nullptr || !clang->facts)) ||
      (device_compiler.is_absolute() && (toolkit == nullptr || !toolkit->facts))) {
    return std::nullopt;
  }
  Kit kit = as_built.pair(toolkit ? std::optional(*toolkit) : std::nullopt, clang ? *clang : *compiler);
  kit.compiler = *compiler;
  if (clang != nullptr) kit.device_compiler = *clang;
  std::erase_if(kit.findings, std::not_fn(is_about_requirements));
  kit.architectures = architectures_shown_by(build);
  kit.generator = parse_generator(build.value("CMAKE_GENERATOR")).value_or(kit.generator);
  kit.build_program.path = Path(build.value("CMAKE_MAKE_PROGRAM"), host.environment.syntax());
  return kit;
}

}  // namespace kitprobe
