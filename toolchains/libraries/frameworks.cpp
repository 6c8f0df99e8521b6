#include <nlohmann/json.hpp>
#include <set>

#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/host/tool_query.h"
#include "toolchains/libraries/detect.h"

namespace kitprobe {
namespace {

using nlohmann::json;

constexpr std::string_view answer_mark = "KITPROBE-FRAMEWORKS ";

// Importing a framework does not touch the GPU. The script drops the current directory from sys.path, since the project
// may have its own `torch` there.
constexpr std::string_view script = R"(
import sys
sys.path = [directory for directory in sys.path if directory]
import importlib.util, json, os, site, sysconfig
def is_installed(name):  # and not just a directory that an uninstall left
    return getattr(importlib.util.find_spec(name), "origin", None)
found = []
if is_installed("torch"):
    import torch
    flags = getattr(torch._C, "_cuda_getArchFlags", lambda: "")() or ""
    found.append(dict(name="torch", file=torch.__file__, version=str(torch.__version__), cuda=torch.version.cuda or "",
                      architectures=flags, abi=bool(torch.compiled_with_cxx11_abi())))
if is_installed("paddle"):
    import paddle
    core = (getattr(paddle, "base", None) or paddle.fluid).core
    with_onednn = getattr(core, "is_compiled_with_onednn", None) or core.is_compiled_with_mkldnn
    numbers = getattr(paddle.version, "compiled_cuda_archs", None) or []
    found.append(dict(name="paddle", file=paddle.__file__, version=paddle.__version__, abi=True, onednn=with_onednn(),
                      cuda=str(paddle.version.cuda()), architectures=" ".join(map(str, numbers))))
maps = open("/proc/self/maps").read().splitlines() if os.path.exists("/proc/self/maps") else []
library = next((line[line.index("/"):] for line in maps if "/libstdc++.so" in line), "")
path = sys.path + [site.getusersitepackages() or "/"]
print("\nKITPROBE-FRAMEWORKS " + json.dumps(dict(
    found=found, python=sys.executable, headers=sysconfig.get_paths()["include"], libstdcxx=library, path=path)))
)";

json answer_in(const Outcome& outcome) {
  return json::parse(before(after(outcome.out, answer_mark).value_or(""), "\n"), nullptr, false);
}

// Installing or removing a package changes its directory of sys.path.
Paths dependencies_of(const Host& host, const json& answer) {
  if (!answer.is_object()) return {};
  Paths paths = map_to(answer.value("path", Strings()), [&](const std::string& dir) { return host.path(dir); });
  for (const json& one : answer.value("found", json::array())) paths.push_back(host.path(one.value("file", "")));
  if (const std::string library = answer.value("libstdcxx", ""); !library.empty()) paths.push_back(host.path(library));
  return paths;
}

Architectures architectures_in(const std::string& list) {
  Architectures found;
  for (const std::string_view word : split(list, " ")) {
    auto architecture = Architecture::parse(word);
    if (!architecture) continue;
    architecture->ptx = word.starts_with("compute_");
    found.push_back(*architecture);
  }
  return normalized(found);
}

void read_files(const Files& files, bool has_onednn, Framework& framework) {
  const auto text_of = [&](std::string_view name) { return read_or_empty(files, framework.root / name); };
  if (framework.kind == Framework::Kind::torch) {
    framework.standard = std::max(17, int_after(text_of("utils/cpp_extension.py"), "'-std=c++").value_or(17));
    framework.oldest_gcc = int_after(text_of("include/c10/util/C++17.h"), "We need GCC").value_or(0);
    const std::string cmake = text_of("share/cmake/Caffe2/public/cuda.cmake");
    framework.needs_nvtoolsext = contains(cmake, "Failed to find nvToolsExt") && !contains(cmake, "nvtx3");
    return;
  }
  const Paths copies = has_onednn ? glob(files, framework.root / "libs", "*dnn*") : Paths();
  const auto is_onednn = [](const Path& one) { return contains(one.name(), "dnnl") || contains(one.name(), "mkldnn"); };
  if (const Path* copy = first_where(copies, is_onednn)) framework.onednn = *copy;
  for (const Path& dir :
       {framework.root / "include/third_party/install/onednn/include", framework.root / "include/third_party"}) {
    if (!framework.onednn.empty() && has_whole_onednn_headers(files, dir)) framework.onednn_headers = dir;
  }
}

std::vector<Framework> frameworks_of(const Host& host, const Path& python) {
  Host slow_host = host;
  slow_host.deadline *= 6;  // a first import compiles thousands of files
  const ToolQuery query{
      .program = python,
      .arguments = {"-c", std::string(script)},
      .variables = {"PYTHONPATH", "PYTHONHOME", "PYTHONNOUSERSITE", "PYTHONUSERBASE", "HOME", "LD_PRELOAD"},
      .dependencies = [&](const Outcome& outcome) { return dependencies_of(host, answer_in(outcome)); }};
  const Outcome outcome =
      is_program(host.files, python) ? query_tool(slow_host, query) : Outcome{.ending = Ending::not_started};
  const json answer = answer_in(outcome);
  const bool has_answer = outcome.succeeded() && answer.is_object();
  std::vector<Framework> frameworks;
  for (const json& one : has_answer ? answer.value("found", json::array()) : json::array()) {
    Framework& framework = frameworks.emplace_back(
        Framework{.kind = one.value("name", "") == "torch" ? Framework::Kind::torch : Framework::Kind::paddle,
                  .python = python,
                  .python_headers = host.path(answer.value("headers", "")),
                  .root = host.path(one.value("file", "")).parent(),
                  .version = one.value("version", ""),
                  .cuda = Version::parse(one.value("cuda", "")).value_or(Version()),
                  .architectures = architectures_in(one.value("architectures", "")),
                  .has_cxx11_abi = one.value("abi", true),
                  .libstdcxx = Path(answer.value("libstdcxx", ""), python.syntax())});
    read_files(host.files, one.value("onednn", false), framework);
  }
  if (!frameworks.empty()) return frameworks;
  const auto errors = lines_of(trim(outcome.err));
  const std::string failure = "it " + outcome.ending_text() + (errors.empty() ? "" : ": " + excerpt(errors.back()));
  const Finding missing =
      general_finding(Code::framework_missing, outcome.succeeded() ? "neither is installed" : failure)
          .saying(fmt::format("{} has no PyTorch or PaddlePaddle that imports.", python));
  return {{.python = python, .problem = missing}};
}

}  // namespace

std::vector<Framework> detect_frameworks(const Host& host, const Paths& pythons) {
  std::vector<Framework> frameworks;
  for (const Path& python : std::set(pythons.begin(), pythons.end())) append(frameworks, frameworks_of(host, python));
  return frameworks;
}

bool has_whole_onednn_headers(const Files& files, const Path& dir) {
  const auto header = read_text(files, dir / "dnnl.hpp");
  return header && (!contains(*header, "oneapi/dnnl/dnnl.hpp") || exists(files, dir / "oneapi/dnnl/dnnl.hpp"));
}

}  // namespace kitprobe
