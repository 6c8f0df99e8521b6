// Errors that look like the user's own mistakes. They come last, where nothing has pointed to the toolchain.

#include "probe/diagnose/log/causes.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

using enum Code;

Causes in(std::string_view place, const Causes& causes = likely(not_a_fault)) {
  return causes.saying("This looks like a mistake in " + std::string(place) + ".");
}

Causes in_source(const Sighting& seen) {
  static const Phrase is_source = ".[c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hxx|inl|hip|tpp]$";
  static const Phrase is_of_a_check = "#error|C1189|fatal error C1|[identifier|error:] '__|cudafe1";
  if (seen.says(is_of_a_check)) return {};
  if (seen.event.kind == Event::Kind::missing_header)
    return is_in_a_dependency(seen) ? maybe(library_missing, sources_incomplete)
                                    : in("the project's own source", maybe(not_a_fault, library_missing));
  if (is_source.is_in(PlainText(seen.event.source)) && !is_in_a_dependency(seen)) {
    // Anything but a slip of syntax may also come from a library whose interface has changed.
    static const Phrase is_a_slip =
        "error[ |]: expected |syntax error|stray |calling a __|is not a member of 'std'|missing terminating";
    static const Phrase of_torch = "/torch/include|TORCH_EXTENSION_NAME|cpp_extension";
    static const Phrase overrides =
        "does not override|abstract class|invalid covariant|overriding*exception spec|looser [throw|exception]|"
        "C3668|C2259";
    static const Phrase has_a_base_installed = "^/[usr|opt]/*note:|nvinfer1::|IPlugin";
    if (seen.says(is_a_slip)) return in("the project's own source");
    const Code of_library = seen.is_near(of_torch) ? extension_for_other_torch : library_api_mismatch;
    if (seen.says(overrides) && seen.is_near(has_a_base_installed)) return likely(of_library, not_a_fault);
    return in("the project's own source", likely(not_a_fault, of_library));
  }
  // The standard library's templates fail on what the project gave them.
  static const Phrase is_instantiated = "required from here|requested here";
  const bool is_of_template = contains(seen.event.source, "/c++/") && seen.is_near(is_instantiated);
  return is_of_template ? in("the project's own source", maybe(not_a_fault)) : Causes();
}

Causes in_script(const Sighting& seen) {
  constexpr std::array of_any_script{"NameError",         "TypeError",         "KeyError",          "IndexError",
                                     "ValueError",        "AttributeError",    "SyntaxError",       "IndentationError",
                                     "ZeroDivisionError", "UnboundLocalError", "FileNotFoundError", "AssertionError"};
  static const Phrase is_of_a_package = "-packages|/lib/python|?Lib?|setup.py|^<|.pyx$";
  static const Phrase of_an_import = "cannot import name {} from {} ({*})";
  if (const auto module = of_an_import.match(seen.line.plain);
      module && !is_of_a_package.is_in(PlainText(module->back())))
    return in("the script", maybe(not_a_fault, python_packages_mismatch));
  if (seen.event.name == "SyntaxError")
    return in("the script, or in the release of Python that ran it", maybe(not_a_fault, python_packages_mismatch));
  static const Phrase lacks_a_name = "cannot import name";
  const std::string_view file = raised_in(seen);
  if (seen.says(lacks_a_name) && !file.empty()) return in("the script", maybe(not_a_fault, python_packages_mismatch));
  if (!has(of_any_script, seen.event.name) || file.empty() || is_of_a_package.is_in(PlainText(file))) return {};
  return in("the script or in its data");
}

}  // namespace

// A file that is installed, downloaded or generated is not where the user has made a mistake.
bool is_in_a_dependency(const Sighting& seen) {
  static const Phrase places =
      "^/usr/[include|lib|local/include|local/cuda|local/lib]|^/opt/*/include/|-packages/|/Program Files|"
      "conda*/include/|/include/c++/|^external/|/_deps/|/vcpkg|/targets/|^/nix/|/libtorch/|"
      "/pip-[install|req-build]|/Temp/|^/tmp/tmp|~third?party/|~3rdparty/|/.cache/|/lib/clang/|"
      "/include/[thrust|cub]/|.egg/";
  return places.is_in(PlainText(seen.event.source));
}

const Rules& own_mistakes() {
  static const Rules rules{
      {"block: ?{#},*thread: ?{#},*Assertion", in("the program or in its data: an assertion in a kernel failed")},
      {"Assertion '*' failed.$",
       in("the program or in its data: one of its own assertions failed", maybe(not_a_fault))},
      {"= Invalid __[global|shared|local]__ [read|write]|Race reported between|= Misaligned *address|"
       "= Out-of-range *address|= Uninitialized __global__",
       in("the program's own kernels")},
      {"shapes cannot be multiplied|size mismatch|size of tensor *must match|"
       "Expected all tensors to be on the same device|is invalid for input of size|expected scalar type|"
       "must have the same dtype|weight type *should be the same|expected input*channels|"
       "Sizes of tensors must match|Error(s) in loading state_dict|does not require grad|"
       "modified by an inplace operation|can't convert cuda:{#} device type tensor|Incompatible shapes|"
       "could not be broadcast|triton*CompilationError|must be of type tl.constexpr|numba*TypingError|"
       "ctypes.ArgumentError|Cannot re-initialize CUDA in forked|must be a CUDA tensor|must be contiguous|"
       "backward through the graph a second time",
       in("the script or in its data")},
      {"environment variable [RANK|WORLD_SIZE|MASTER_ADDR|MASTER_PORT|LOCAL_RANK] expected|"
       "Default process group has not been initialized|Address already in use|EADDRINUSE|"
       "does not define module export function|Expected to have finished reduction|no makefile found|"
       "MSB10[03|09]: |is not installable. Neither|does not appear to contain CMakeLists.txt|: no input files|"
       "could not load cache|not a valid editable requirement|Invalid requirement: |"
       "does not appear to be a Python project|Invalid device id|[was|must be] imported [before|after]|"
       "Duplicate GPU detected|error: unrecognized arguments: |error: the following arguments are required",
       in("the script, or in how it was started")},
      {"undefined symbol: THPVariableClass",
       in("the script, which must import torch before its extension", likely(not_a_fault, extension_for_other_torch))},
      {"No rule to make target '[obj|src|build|.]|??? missing separator", in("the project's Makefile")},
      {"multiple definition of|duplicate symbol|~LNK2005: ",
       in("the project: something is defined twice", maybe(not_a_fault))},
      {"Parse error. |called with incorrect number of arguments|"
       "Cannot specify *which is not built by this project|Flow control statements are not properly nested|"
       "already has a target with the same name|another target with the same name",
       in("the project's CMake files")},
      {"Unknown CMake command", in("the project's CMake files", maybe(not_a_fault, cmake_too_old))},
      {"Cannot find source file: |which is not an existing directory",
       in("the project's CMake files", maybe(not_a_fault, sources_incomplete))},
      {"nvcc fatal*[redefinition of argument|No input files|missing code|argument expected after]",
       in("the project's flags for nvcc", maybe(not_a_fault, host_flags_reach_nvcc))},
      {"No known features for CUDA compiler ''|Missing variable is: CMAKE_CUDA_[CREATE|LINK|COMPILE_OBJECT]|"
       "Cannot determine link language",
       in("the project's CMake files: the language is not enabled where the target is",
          maybe(not_a_fault, cmake_too_old))},
      {"Wrong number or type of arguments|incompatible function arguments|"
       "received an invalid combination of arguments",
       in("the script", maybe(not_a_fault, python_packages_mismatch))},
      {"nvidia-container-cli: device error: *unknown device",
       in("the list of GPUs for the container", maybe(not_a_fault, devices_hidden))},
      {"TOMLDecodeError|JSONDecodeError|yaml.*[Scanner|Parser]Error",
       in("a file of settings or data", maybe(not_a_fault))},
      {"Test #{#}: *[Failed|Exception]|^? FAILED ? |^FAILED *.py::",
       in("the project: one of its tests failed", maybe(not_a_fault))},
      {"^: [command |]not found|?'\\r': command not found|sh?M: bad interpreter|^: No such file or directory",
       surely(not_a_fault)
           .saying("The script has Windows' line endings.",
                   "Convert it with `dos2unix`, and check it out with `core.autocrlf=false`.")},
      {"error: *.[c|cc|cpp|cu]: No such file", in("a source file's name", maybe(not_a_fault, sources_incomplete)),
       "[gcc|g++|c++|cc1plus]: *error"},
  };
  return rules;
}

Causes of_own_mistake(const Sighting& seen) {
  if (Causes causes = seen.event.kind == Event::Kind::exception ? in_script(seen) : Causes()) return causes;
  if (!seen.event.source.empty()) return in_source(seen);
  // A file of the project's is named by a relative path, and one of the machine's by an absolute one.
  static const Phrase lacks_a_file =
      "No rule to make target {}|ninja: error: {}, needed by|can't open file {}|cannot open {}: No such file|"
      "cd: {}: No such file|[cannot stat|could not create] {}: No such file|No such file or directory: {}";
  const auto file = lacks_a_file.match(seen.line.plain);
  if (file && contains(file->back(), "/pip-install-")) return maybe(sources_incomplete);
  if (!file || file->back().starts_with('/') || contains(file->back(), ":") ||
      file->back().find_first_of("./") == std::string::npos)
    return {};
  return in("a file's name, or in the directory that the command ran in", maybe(not_a_fault, sources_incomplete));
}

}  // namespace kitprobe
