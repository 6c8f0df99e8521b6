"""Imports the extension from the directory that is named, and runs its kernel if there is a GPU."""

import importlib
import sys

import torch

sys.path.insert(0, sys.argv[1])
print("imported", importlib.import_module("scale").__file__)
assert torch.ops.sample.describe("x", torch.zeros(1)) == "x is a CPUFloatType"

if torch.cuda.is_available():
    values = torch.randn(1_000_003, generator=torch.Generator().manual_seed(1))
    assert torch.equal(torch.ops.sample.scale(values.cuda(), 2.5).cpu(), values * 2.5)
    print("the kernel is right on", torch.cuda.get_device_name())
else:
    print("the kernel was not run: there is no GPU")
