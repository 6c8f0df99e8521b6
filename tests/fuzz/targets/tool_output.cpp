// What tools print, and the files that come with them. The input's first letter picks the reader.

#include "presets/catalog.h"
#include "presets/file_api.h"
#include "probe/config/infer.h"
#include "probe/proof/build_record.h"
#include "probe/proof/runner.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/fake_host.h"
#include "toolchains/backends/nvidia/nvidia.h"
#include "toolchains/compilers/gnu_driver.h"
#include "toolchains/compilers/msvc/toolsets.h"

namespace kitprobe {
namespace {

using namespace nvidia;

void as_nvcc(const std::string& text) {
  const FakeHost machine(Syntax::posix);
  read_nvcc_version(text);
  read_nvcc_architectures(text);
  read_nvcc_standards(text);
  const NvccTrace trace(text);
  trace.dirs("INCLUDES", "-I");
  read_trace(machine.host.files, text);
}

void as_compiler(const std::string& text) {
  const FakeHost machine(Syntax::posix);
  const Outcome answer{.out = part_of(text, 0), .err = part_of(text, 1)};
  read_identity(machine.host.files, posix("/usr/bin/g++"), answer);
  identity_query(machine.host.files, posix("/usr/bin/g++")).dependencies(answer);
  if (is_cxx_driver_name(text)) c_driver_names(text);
  read_cl_version(text);
}

void as_header(const std::string& text) {
  read_host_limits(relevant_lines(text));
  read_host_limits(text);
  read_least_version(text, "CUDA");
  macro_int(text, "CUDNN_MAJOR");
}

// Mutations seldom keep UTF-16 whole, so the second part is widened here.
void as_vcvars(const std::string& text) {
  std::string printed = part_of(text, 0);
  for (const char letter : part_of(text, 1)) printed.append({letter, '\0'});
  FakeHost machine(Syntax::windows);
  machine.add_program("C:/Windows/System32/cmd.exe", prints(printed));
  const VisualStudio studio{.root = windows("C:/VS"), .vcvars64 = windows("C:/VS/vcvars64.bat")};
  capture_vcvars(machine.host, studio, {.version = {14, 44}, .dir = windows("C:/VS/14.44")}, {});
}

void as_vswhere(const std::string& text) {
  FakeHost machine(Syntax::windows);
  machine.set("ProgramFiles", "C:/P");
  machine.set("ProgramData", "C:/D");
  machine.add_program("C:/P/Microsoft Visual Studio/Installer/vswhere.exe", prints(part_of(text, 0)));
  machine.add_file("C:/D/Microsoft/VisualStudio/Packages/_Instances/1/state.json", part_of(text, 1));
  machine.add_file("C:/P/Microsoft Visual Studio/18/Pro/Common7/IDE/devenv.isolation.ini", part_of(text, 2));
  machine.add_file("C:/P/Microsoft Visual Studio/18/Pro/Common7/Tools/VsDevCmd.bat");
  machine.add_dir("C:/VS");
  for (const VisualStudio& studio : locate_visual_studios(machine.host)) studio.label();
}

void as_build(const std::string& text) {
  for (const Syntax syntax : {Syntax::posix, Syntax::windows}) {
    FakeHost machine(syntax);
    machine.add_file("build/evidence.txt", part_of(text, 1));
    machine.add_file("build/programs-Release.txt", part_of(text, 2));
    read_build_record(machine.host, machine.host.path("build"), {}, part_of(text, 0));
  }
  read_depfile(text);
}

void as_words(const std::string& text) {
  shell_words(text);
  windows_words(text);
  require(shell_words(shell_quote(text)) == Strings{text}, "a quoted word reads as itself");
  for (const Syntax syntax : {Syntax::posix, Syntax::windows}) {
    const Path path = (Path(part_of(text, 0), syntax) / part_of(text, 1)).normal();
    path.is_within(path.parent());
  }
}

void as_cmake(const std::string& text) {
  FakeHost machine(Syntax::posix);
  const Host& host = machine.host;
  machine.add_file("CMakeLists.txt", text);
  cmake_needs_of(host.files, {.dir = host.working_dir});
  for (const Backend* backend : backends()) infer_needs(host, host.working_dir, {}, *backend);
  places_that_set(host.files, host.path("CMakeLists.txt"), posix("/p"), {"CMAKE_CXX_STANDARD"});
}

void as_suite(const std::string& text) {
  FakeHost machine(Syntax::posix);
  machine.add_program("checks", prints(text));
  const SuiteProgram program{machine.host, machine.host.path("checks"), Environment(Syntax::posix)};
  program.list();
  require(program.run({"a", "b"}, 0).size() == 2, "each check gets one result");
}

}  // namespace

void fuzz(const std::string& input) {
  static const std::map<char, void (*)(const std::string&)> readers{
      {'n', as_nvcc},  {'c', as_compiler}, {'h', as_header}, {'v', as_vcvars}, {'i', as_vswhere},
      {'b', as_build}, {'w', as_words},    {'m', as_cmake},  {'s', as_suite}};
  if (const auto reader = readers.find(input[0]); reader != readers.end()) reader->second(input.substr(1));
}

}  // namespace kitprobe
