"""The same extension without CMake: kitprobe exec -- python setup.py build_ext --build-lib DIRECTORY"""

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="scale",
    py_modules=[],
    ext_modules=[CUDAExtension("scale", ["module.cpp", "kernel.cu"])],
    cmdclass={"build_ext": BuildExtension},
)
