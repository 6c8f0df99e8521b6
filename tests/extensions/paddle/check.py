"""Loads the operator from the directory that is named, and runs it."""

import sys

import paddle
from paddle.utils.cpp_extension import load_op_meta_info_and_register_op

assert "sample_scale" in load_op_meta_info_and_register_op(sys.argv[1] + "/libscale.so")
(scaled,) = paddle._C_ops._run_custom_op("sample_scale", paddle.to_tensor([1.0, -2.0, 4.0]), 2.5)
assert scaled.tolist() == [2.5, -5.0, 10.0]
print("the operator is right")
