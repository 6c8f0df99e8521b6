// What an exception of Python's means, where its message names no tool.

#include "probe/diagnose/log/causes.h"
#include "toolchains/base/format.h"

namespace kitprobe {

using enum Code;

std::string_view raised_in(const Sighting& seen) {
  std::string_view file;
  for (const LogLine& line : seen.nearby) {
    if (&line == &seen.line) break;
    if (line.plain.text.starts_with("File '")) file = before(std::string_view(line.plain.text).substr(6), "'");
  }
  return file;
}

Causes of_missing_module(const Sighting& seen) {
  static const Rules rules{
      {"^torch$", likely(build_isolation_hides_torch, python_module_missing),
       "pip-build-env|build backend|build_meta|requirements to build|build_meta.py|build isolation|builds-v0|"
       "build dependencies|get_requires_for|PEP 517"},
      {"^[src|utils|lib|models|config|common]~",
       maybe(not_a_fault, python_module_missing)
           .saying("This looks like a module of the project's own, whose directory is not on Python's path.",
                   "Run it from the project's root, or set PYTHONPATH.")},
      {"^torch$", likely(python_module_missing, build_isolation_hides_torch), "setup.py"},
      {"^[torch|torchvision|triton|jax|jaxlib|numpy|tensorflow|keras|transformers|setuptools].|^[imp|distutils]$",
       likely(python_packages_mismatch)},
  };
  if (Causes causes = by_rules(rules, seen.event.name, seen)) return causes;
  return likely(python_module_missing).saying(fmt::format("Python does not find the module {}.", seen.event.name));
}

Causes of_exception(const Sighting& seen) {
  static const Rules rules{
      {"cannot import name '[csrc|*_cuda]'", likely(python_module_missing)},
      {"module '[torch|torch._C]' has no attribute '_cuda_|module 'cv2*' has no attribute 'cuda",
       likely(framework_without_cuda)},
      {"cannot import name '_[C|ext|backend]'|name '_C' is not defined", likely(python_module_missing)},
      {"module '[torch|triton|jax|jaxlib|numpy|tensorflow|ml_dtypes|keras|pkgutil|distutils|setuptools][.*|"
       "]' has no attribute|cannot import name {} from *-packages|"
       "cannot import name {} from '[torch|triton|jax|numpy|tensorflow|transformers]",
       likely(python_packages_mismatch)},
      {"'NoneType' object has no attribute 'origin'", maybe(framework_without_cuda, extension_for_other_torch)},
      {"'tensorrt*' object has no attribute|module 'tensorrt' has no attribute", likely(library_api_mismatch)},
  };
  if (Causes causes = by_rules(rules, seen.line.plain, seen)) return causes;
  static const Rules in_a_package{
      {"^ImportError*[requires|>=|at least|or higher|or later|too old|upgrade|incompatible]|cannot import name|"
       "got an unexpected keyword argument|AttributeError: module {} has no attribute",
       likely(python_packages_mismatch), "-packages"},
      {"^ImportError*[pip install|not installed|please install]", likely(python_module_missing)}};
  static const Phrase is_installed = "-packages";
  const std::string_view file = raised_in(seen);
  return file.empty() || is_installed.is_in(PlainText(file)) ? by_rules(in_a_package, seen.line.plain, seen) : Causes();
}

}  // namespace kitprobe
