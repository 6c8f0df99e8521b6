"""Trees of files that are laid out like an image's, for `scan --root`."""

NVCC = "Cuda compilation tools, release 12.4, V12.4.131\n"


class Tree:
    def __init__(self, box, spell=str):
        self.box, self.spell, self.root = box, spell, box.directory / "image"

    def file(self, name, text=""):
        return self.box.write(self.root / self.spell(name), text.encode())

    def program(self, name, *texts):
        self.file(name, "\0".join(("\x7fELF", *texts, ""))).chmod(0o755)

    def link(self, name, target):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).symlink_to(target)

    def gcc(self, version):
        """As Debian lays it out."""
        major = version.partition(".")[0]
        for driver in (f"gcc-{major}", f"g++-{major}"):
            self.program(f"usr/bin/x86_64-linux-gnu-{driver}", version)
            self.link(f"usr/bin/{driver}", f"x86_64-linux-gnu-{driver}")
        self.program(f"usr/lib/gcc/x86_64-linux-gnu/{major}/cc1plus")
        self.file(f"usr/include/c++/{major}/vector")

    def toolkit(self, root, suffix="", runtime="lib64/libcudart_static.a"):
        self.program(f"{root}/bin/nvcc{suffix}", NVCC)
        for helper in ("bin/cudafe++", "bin/ptxas", "bin/fatbinary", "bin/nvlink", "nvvm/bin/cicc"):
            self.program(f"{root}/{helper}{suffix}")
        for name in ("include/cuda_runtime.h", runtime):
            self.file(f"{root}/{name}")
        self.file(f"{root}/include/cuda_runtime_api.h", "#define CUDART_VERSION 12040\n")
        gate = "#if __GNUC__ > 13\n#error -- unsupported GNU version!\n#endif\n"
        self.file(f"{root}/include/crt/host_config.h", gate)

    def scan(self, *flags, **options):
        return self.box.kitprobe("scan", "--root", self.root, *flags, **options)


def debian_tree(box):
    tree = Tree(box)
    tree.link("bin", "usr/bin")
    for version in ("11.3.0", "12.2.0"):
        tree.gcc(version)
    tree.link("usr/bin/c++", "/etc/alternatives/c++")
    tree.link("etc/alternatives/c++", "/usr/bin/g++-11")
    tree.file("usr/include/features.h", "#define __GLIBC_MINOR__ 36\n")
    tree.program("usr/bin/cmake", "3.25.0", "UNKNOWN_DEFINED_3.25.1")  # as a linker shares the end of a text
    tree.file("usr/share/cmake-3.25/Modules/CMake.cmake")
    tree.program("usr/bin/ninja")
    tree.toolkit("usr/local/cuda-12.4")
    tree.link("usr/local/cuda", "/etc/alternatives/cuda")
    tree.link("etc/alternatives/cuda", "/usr/local/cuda-12.4")
    return tree
