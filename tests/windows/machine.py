"""A Windows machine under Wine, and the stand-in installs that a test puts on it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from sandbox import REPOSITORY, Sandbox

EXE = Path(os.environ.get("KITPROBE_EXE", REPOSITORY / "build/windows/bin/kitprobe.exe")).resolve()

COMMUNITY = "Program Files/Microsoft Visual Studio/2022/Community"
SDK = "Program Files (x86)/Windows Kits/10"
SDK_VERSION = "10.0.26100.0"
OLD, USUAL, NEW = "14.39.33519", "14.44.35207", "14.50.35717"

CUDA_KEY = r"HKLM\SOFTWARE\NVIDIA Corporation\GPU Computing Toolkit"
SETUP_KEY = r"HKLM\SOFTWARE\Microsoft\VisualStudio"
SDK_KEY = r"HKLM\SOFTWARE\WOW6432Node\Microsoft\Windows Kits"

# All that a test may leave on drive C.
LEFTOVERS = (
    "t",
    "Program Files*/Microsoft Visual Studio",
    "Program Files*/Windows Kits",
    "Program Files/NVIDIA*",
    "Program Files/LLVM",
    "msys64",
    "ProgramData/Microsoft/VisualStudio",
    "users/*/AppData/Local/kitprobe",
    "windows/system32/nvcuda.dll",
)

NVCC_HELP = """
--std {c++17|c++20} (-std)
        Allowed values for this option:  'c++17','c++20'.
--gpu-code <code>,... (-code)
        Allowed values for this option:  'compute_80','compute_90','sm_80','sm_90'.
"""


def wine_environment(prefix):
    # The overrides keep Wine from offering to download .NET and a browser, from adding to the user's menus, and
    # from opening a debugger that would wait for ever.
    overrides = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe="
    own = {"WINEPREFIX": str(prefix), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": overrides, "HOME": str(prefix)}
    return {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", **own}


class Machine(Sandbox):
    def __init__(self, prefix, stand_ins):
        self.drive = prefix / "drive_c"
        self.stand_ins = stand_ins
        for pattern in LEFTOVERS:
            for path in list(self.drive.glob(pattern)):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        self.directory = self.drive / "t"
        self.env = wine_environment(prefix)
        self.keys = set()
        self.use_project("project")

    @staticmethod
    def forget_keys(prefix, keys=(CUDA_KEY, SETUP_KEY, SDK_KEY)):
        for key in keys:
            subprocess.run(["wine", "reg", "delete", key, "/f"], env=wine_environment(prefix), capture_output=True)

    def name(self, path):
        """As kitprobe and CMake write it."""
        return f"C:/{path.relative_to(self.drive)}" if path.is_relative_to(self.drive) else f"Z:{path}"

    def native(self, path):
        return self.name(path).replace("/", "\\")

    def start(self, *words, env=None):
        words = [self.native(word) if isinstance(word, Path) else word for word in words]
        return super().start("wine", *words, env=env)

    def text(self, *words, **options):
        return self.run(EXE, *words, **options)

    def scan(self, *words, **options):
        return self.kitprobe("scan", *words, **options)

    def put_first_on_path(self, directory):
        self.env["WINEPATH"] = ";".join(filter(None, (self.native(directory), self.env.get("WINEPATH"))))

    def register(self, key, subkey, name, directory):
        self.keys.add(key)
        self.run("reg", "add", rf"{key}\{subkey}", "/v", name, "/d", directory, "/f")

    def tool(self, file, answers=None):
        """A stand-in program, with what it prints for each first argument."""
        self.write(file, (self.stand_ins / "tool.exe").read_bytes())
        for word, answer in (answers or {}).items():
            self.write(f"{file}.{word}", answer.encode())
        return file

    def batch(self, file, text):
        return self.write(file, text.replace("\n", "\r\n").encode())

    def sdk(self, root=SDK):
        self.write(self.drive / root / "Include" / SDK_VERSION / "um/Windows.h", "")
        self.write(self.drive / root / "Lib" / SDK_VERSION / "um/x64/kernel32.lib", "")
        return self.drive / root

    def studio(self, root=COMMUNITY, toolsets=(USUAL,)):
        """An instance, whose first toolset is the default, and the SDK."""
        root = self.drive / root
        self.sdk()
        self.batch(vcvars_of(root), (self.stand_ins / "vcvars64.bat").read_text())
        self.batch(vcvars_of(root).with_name("Microsoft.VCToolsVersion.default.txt"), toolsets[0] + "\n")
        for version in toolsets:
            self.tool(cl_of(root, version), {"banner": f"Microsoft (R) C/C++-Optimierungscompiler 19{version[2:]}\n"})
            least = "11.6" if version == OLD else "12.4"
            header = f'_EMIT_STL_ERROR(STL1002, "Unexpected compiler version, expected CUDA {least} or newer.");\n'
            self.write(root / "VC/Tools/MSVC" / version / "include/yvals_core.h", header)
        bundled = root / "Common7/IDE/CommonExtensions/Microsoft/CMake"
        self.tool(bundled / "CMake/bin/cmake.exe", {"--version": "cmake version 3.31.6-msvc6\n"})
        self.tool(bundled / "Ninja/ninja.exe", {"--version": "1.12.1\n"})
        self.tool(root / "MSBuild/Current/Bin/MSBuild.exe")
        return root

    def instance(self, root, version="17.14.37614.0", edition="Enterprise"):
        """What vswhere says of an instance."""
        product = "Microsoft.VisualStudio.Product." + edition
        return {"installationPath": self.native(root), "installationVersion": version, "productId": product}

    def vswhere(self, *instances):
        file = self.drive / "Program Files (x86)/Microsoft Visual Studio/Installer/vswhere.exe"
        return self.tool(file, {"-all": json.dumps(instances, ensure_ascii=False, indent=2)})

    def toolkit(self, root, release, first_refused_msc=1950):
        root = self.drive / root
        major, minor = map(int, release.split("."))
        version = f"Cuda compilation tools, release {release}, V{release}.88\n"
        self.tool(root / "bin/nvcc.exe", {"--version": version, "--help": NVCC_HELP})
        for helper in ("bin/cudafe++", "bin/ptxas", "bin/fatbinary", "bin/nvlink", "nvvm/bin/cicc"):
            self.tool(root / f"{helper}.exe")
        dll = f"{'bin/x64' if major >= 13 else 'bin'}/cudart64_{major}.dll"
        props = f"extras/visual_studio_integration/MSBuildExtensions/CUDA {release}.props"
        for name in ("include/cuda_runtime.h", "lib/x64/cudart_static.lib", dll, props):
            self.write(root / name, "")
        self.write(root / "include/cuda_runtime_api.h", f"#define CUDART_VERSION {major * 1000 + minor * 10}\n")
        gate = f"#if _MSC_VER < 1920 || _MSC_VER >= {first_refused_msc}\n"
        error = "#error -- unsupported Microsoft Visual Studio version!\n#endif\n"
        self.write(root / "include/crt/host_config.h", gate + error)
        return root

    def kit_preset(self, report):
        return self.presets()[report.kit["name"]]


def vcvars_of(root):
    return root / "VC/Auxiliary/Build/vcvars64.bat"


def cl_of(root, version=USUAL):
    return root / "VC/Tools/MSVC" / version / "bin/Hostx64/x64/cl.exe"


def runs_of(tool):
    """The arguments of each run of a stand-in."""
    log = Path(f"{tool}.log")
    return log.read_text(errors="replace").splitlines() if log.exists() else []
