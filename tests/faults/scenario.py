"""What a scenario is, and the sources that many share.

Any text of a scenario may name a tool of ./install: `@cuda-12.4@` is its prefix, and `@gcc-8:g++@` one of its programs.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Cure:
    """What the user changes before typing the command again. The directory `build` is removed first."""

    options: str = ""  # takes the place of {options} in the command
    swap: tuple = ()  # (old, new) in the command
    path: tuple | None = None  # instead of the scenario's
    env: dict = field(default_factory=dict)  # None unsets a variable
    edit: tuple = ()  # (file, old, new)
    keep_build: bool = False
    leaves: str = ""  # the error that takes the fault's place, where only a GPU could make the command pass


@dataclass(frozen=True)
class Scenario:
    code: str  # of the finding
    variant: str
    files: dict
    command: str  # for bash, in the project
    tell: str  # in the output, once runs of white space are one blank
    cure: Cure | None  # None where the cure is a GPU
    path: tuple = ("@cuda-13.0@/bin",)  # ahead of /usr/bin
    env: dict = field(default_factory=dict)
    before: str = ""  # what happened earlier; it must succeed, and is no part of the log
    system_cuda: bool = True  # whether /usr/local holds CUDA 13.0

    @property
    def name(self):
        return f"{self.code}.{self.variant}"


NINJA = "cmake -S . -B build -G Ninja {options} && cmake --build build -j1"
MAKE = "cmake -S . -B build {options} && cmake --build build"
PIP = "python -m pip install --no-build-isolation --no-index --no-deps --target build/site ."

KERNEL = """\
__global__ void scale(float* x, float a) { x[threadIdx.x] *= a; }
int main() { return 0; }
"""
MAIN = "int main() { return 0; }\n"


def cmake_project(languages, *lines, minimum="3.18"):
    head = (f"cmake_minimum_required(VERSION {minimum})", f"project(demo LANGUAGES {languages})")
    return {"CMakeLists.txt": "\n".join(head + lines) + "\n"}


def cuda_project(*lines, source=KERNEL, **options):
    return cmake_project("CXX CUDA", "add_executable(app main.cu)", *lines, **options) | {"main.cu": source}


def cpp_project(*lines, source=MAIN):
    return cmake_project("CXX", "add_executable(app main.cpp)", *lines) | {"main.cpp": source}


def makefile(variables, *commands):
    recipe = "".join(f"\t{command}\n" for command in commands)
    return {"Makefile": f"{variables}\n\nbuild/app:\n\t@mkdir -p build\n{recipe}"}


def defining(*definitions):
    return Cure(options=" ".join(f"-D{definition}" for definition in definitions))


def cmake_with(command, options):
    return command.replace("{options}", options + " {options}")


def bin_of(*tools):
    return tuple(f"@{tool}@/bin" for tool in tools)
