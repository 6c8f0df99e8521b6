#include "probe/proof/identity.h"

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/kits/pins.h"

namespace kitprobe {
namespace {

std::string seen(const Variables& observed, const std::string& key) {
  return observed.contains(key) ? observed.at(key) : "";
}

class Judge {
 public:
  Judge(const Host& host, const Kit& kit, const Evidence& evidence, const Variables& observed)
      : host_(host), kit_(kit), backend_(backend_of(kit)), evidence_(evidence), observed_(observed) {}

  const Findings& findings() const { return findings_; }

  void cxx_compiler(const CompilerFacts& facts) {
    expect_compiler("The C++ compiler", evidence_.value("CMAKE_CXX_COMPILER"));
    // _MSC_FULL_VER is cl's version without its dots.
    const std::string version = facts.msvc ? replace_all(facts.msvc->cl.text(), ".", "") : facts.version.text();
    expect_equal("The C++ compiler", said("cxx-compiler"), fmt::format("{} {}", name_of(facts.family), version));
  }

  void prescribed_choices(const CompilerFacts& facts) {
    if (!kit_.compiler.cc.empty()) expect_compiler("The C compiler", evidence_.value("CMAKE_C_COMPILER"));
    const std::string library =
        facts.msvc ? "msvc" : fmt::format("{} {}", name_of(facts.library), facts.library_release);
    expect(said("cxx-library").starts_with(library), "The C++ library", said("cxx-library"), library);
    if (!kit_.toolkit) return;
    // No two builds of cl.exe share a version, and device_compiler() compares the one that built each kind of source.
    if (!facts.msvc) expect_compiler(backend_.name + "'s host compiler", evidence_.trace.host_compiler.text());
    expect_equal("The list of architectures", text_of(evidence_.trace.architectures, ","),
                 text_of(kit_.architectures, ","));
    const int standard = observed_standard(observed_, "cuda-standard");
    expect(standard >= kit_.standard, "The standard of CUDA sources", std::to_string(standard),
           std::to_string(kit_.standard));
  }

  void device_compiler(const Toolkit& toolkit) {
    const CompilerTrace& trace = evidence_.trace;
    const std::string named = evidence_.value(backend_.cmake_variable("COMPILER"));
    expect(!named.empty() && backend_.is_named_by(host_, toolkit, host_.path(named)), backend_.name, named,
           toolkit.compiler.text());
    expect_file(backend_.name, trace.compiler_folder / toolkit.real_compiler.name(), toolkit.real_compiler);
    expect_equal(backend_.name, said(backend_.name), toolkit.version().text());
    for (const auto& [name, helper] : toolkit.helpers)
      expect_file(name, trace.helpers.contains(name) ? trace.helpers.at(name) : Path(), helper);
    const std::string for_cuda = fmt::format("{} with {}", said("cuda-host-compiler"), said("cuda-host-library"));
    const std::string for_cxx = fmt::format("{} with {}", said("cxx-compiler"), said("cxx-library"));
    if (for_cuda == for_cxx) return;
    findings_.push_back({Code::host_compiler_mixed, "CUDA and C++ sources were built with different compilers.",
                         fmt::format("{} used {}; C++ sources got {}", backend_.name, for_cuda, for_cxx),
                         fmt::format("Give CMAKE_{0}_HOST_COMPILER and {0}HOSTCXX the value of CMAKE_CXX_COMPILER.",
                                     backend_.language)});
  }

  void headers_and_runtime(const Toolkit& toolkit) {
    const auto version = [&](const std::string& key) {
      return Version::from_cuda_number(parse_int(said(key)).value_or(0)).text();
    };
    const std::string release = toolkit.version().first(2).text();
    const std::size_t before_headers = findings_.size();
    // MSBuild leaves no lists of headers, so there only their version tells.
    if (!is_visual_studio(kit_.generator))
      expect_all(evidence_.headers, backend_.runtime_header + "*.h", toolkit.include_folder);
    expect_equal("The CUDA headers' version", version("cuda-headers"), release);
    for (std::size_t index = before_headers; index < findings_.size(); ++index) {
      findings_[index].code = Code::header_version_mismatch;
    }
    expect_all(evidence_.linked, (host_.is_windows() ? "" : "lib") + backend_.runtime_library + "*",
               toolkit.library_folder);
    expect_equal("The CUDA runtime's version", version("cuda-runtime"), release);
    const Path found = as_path(evidence_.value(backend_.cmake_package + "_INCLUDE_DIRS"));
    const std::string header = backend_.runtime_header + ".h";
    expect_file(fmt::format("What find_package({}) found", backend_.cmake_package), found / header,
                toolkit.include_folder / header);
  }

  void library(const Library& library) {
    const Path loaded = as_path(said(library.name() + "-file"));
    if (!same_file(host_.files, loaded, library.loaded_file())) {
      findings_.push_back(
          {library.kind->if_mixed, fmt::format("Programs load another {} than they were linked with.", library.name()),
           fmt::format("linked {}, loaded {}", library.file, loaded),
           fmt::format("Take {} off {}.", loaded.parent(), host_.is_windows() ? "PATH" : "LD_LIBRARY_PATH")});
    }
    const auto built_for = parse_int(said(library.name() + "-built-for"));
    if (!built_for || !kit_.toolkit || *built_for == kit_.toolkit->version().major()) return;
    findings_.push_back({Code::library_cuda_mismatch,
                         fmt::format("{} was built for CUDA {}.", library.name(), *built_for), loaded.text(),
                         "Install the one for this toolkit, and name its folder with `--search`."});
  }

 private:
  std::string said(const std::string& key) const { return seen(observed_, key); }
  Path as_path(std::string_view text) const { return Path(text, host_.working_folder.syntax()); }

  // One finding for each part, however many ways it shows.
  void expect(bool holds, const std::string& part, const std::string& found, const std::string& wanted) {
    const std::string message = part + " in the build was not the kit's.";
    if (holds || has(map_to(findings_, &Finding::message), message)) return;
    findings_.push_back({Code::identity_mismatch, message,
                         fmt::format("the build shows {}, and the kit has {}", found.empty() ? "none" : found, wanted),
                         std::string(facts_of(Code::identity_mismatch).fix)});
  }

  void expect_equal(const std::string& part, const std::string& found, const std::string& wanted) {
    expect(found == wanted, part, found, wanted);
  }

  void expect_file(const std::string& part, const Path& found, const Path& wanted) {
    expect(found.is_absolute() && same_file(host_.files, found, wanted), part, found.text(), wanted.text());
  }

  void expect_compiler(const std::string& part, const std::string& found) {
    expect(!found.empty() && meets(host_, kit_.compiler, {.path = host_.path(found)}), part, found,
           kit_.compiler.cxx.text());
  }

  // There must be such a file, and every one must be the toolkit's.
  void expect_all(const Paths& used, std::string_view pattern, const Path& folder) {
    Paths matching = used;
    std::erase_if(matching, [&](const Path& file) { return !fits_pattern(lowercase(file.name()), pattern); });
    expect(!matching.empty(), std::string(before(pattern, "*")), "", folder.text());
    for (const Path& file : matching) expect_file(file.name(), file, folder / file.name());
  }

  const Host& host_;
  const Kit& kit_;
  const Backend& backend_;
  const Evidence& evidence_;
  const Variables& observed_;
  Findings findings_;
};

}  // namespace

// Before a standard is published, compilers report some date after the one before it.
int observed_standard(const Variables& observed, const std::string& key) {
  const int date = parse_int(seen(observed, key)).value_or(0);
  if (date > 202002) return 23;
  if (date > 201703) return 20;
  return date > 201402 ? 17 : 14;
}

Findings check_identity(const Host& host, const Kit& kit, bool is_prescribed, const Evidence& evidence,
                        const Variables& observed) {
  Judge judge(host, kit, evidence, observed);
  const CompilerFacts facts = kit.compiler.facts.value_or(CompilerFacts());
  judge.cxx_compiler(facts);
  if (kit.toolkit) {
    judge.device_compiler(*kit.toolkit);
    judge.headers_and_runtime(*kit.toolkit);
  }
  if (is_prescribed) judge.prescribed_choices(facts);
  for (const Library& library : kit.libraries) judge.library(library);
  return judge.findings();
}

Findings check_build_against(const Requirements& wanted, const Evidence& evidence, const Variables& observed) {
  Findings unmet;
  const auto miss = [&](const std::string& needed, const std::string& found) {
    add_once(unmet,
             {Code::requirement_unmet, fmt::format("The requirements ask for {}.", needed),
              "the preset builds with " + found, "Change the preset or its toolchain file, or the requirements."});
  };
  for (const char* key : {"cxx-standard", "cuda-standard"}) {
    const int standard = observed_standard(observed, key);
    if (wanted.standard && observed.contains(key) && standard != *wanted.standard) {
      miss(fmt::format("C++{}", *wanted.standard), fmt::format("C++{}", standard));
    }
  }
  const Architectures built = evidence.trace.architectures;
  for (const Architecture& one :
       wanted.wants_no_cuda() ? Architectures() : wanted.architectures.value_or(Architectures())) {
    const auto covers = [&](const Architecture& other) {
      return other.name() == one.name() && (one.machine_code ? other.machine_code : other.ptx);
    };
    if (std::ranges::none_of(built, covers))
      miss("architecture " + one.text(), built.empty() ? "none" : text_of(built, ","));
  }
  const auto generator = parse_generator(evidence.value("CMAKE_GENERATOR"));
  const bool any_year_will_do =
      wanted.generator == Generator::visual_studio && generator && is_visual_studio(*generator);
  if (wanted.generator && wanted.generator != generator && !any_year_will_do) {
    miss(std::string(name_of(*wanted.generator)), evidence.value("CMAKE_GENERATOR"));
  }
  return unmet;
}

}  // namespace kitprobe
