"""The parts of tests/gpu/mutation that need no GPU: reading and rewriting PTX, the rules, and judging a run."""

import os
import shutil
import subprocess
import sys

import pytest
from sandbox import REPOSITORY

TOOL = REPOSITORY / "tests/gpu/mutation"
sys.path.append(str(TOOL))

import mutate  # noqa: E402
import ptx  # noqa: E402
from alterations import neighbours  # noqa: E402
from faulty_kit import Run, make_tools  # noqa: E402
from harmless import proving_rule  # noqa: E402
from harvest import operands_by_form, read_forms  # noqa: E402
from mutants import HARMFUL, HARMLESS, REFUSED, Mutant, mutants_of, spread  # noqa: E402

KERNEL = """\
.version 8.0
.target sm_80
.address_size 64
// add.s32 in a comment;
.visible .entry kernel(
    .param .u64 data
)
{
    .reg .pred %p<2>;
    .reg .b16 %rs<2>;
    .reg .b32 %r<3>;
    .reg .b64 %rd<2>;
    ld.param.u64 %rd1, [data];
    ld.global.u16 %rs1, [%rd1+4];
    ld.global.u16 %r1, [%rd1+8];
    setp.eq.s32 %p1, %r1, 0;
    @!%p1 bra $L__end;
    {.reg .f16 low, high; mov.b32 {low, high}, %r1; mov.b32 %r2, {high, low};}
$L__end: add.s32 %r1, %r1, %r2;
    @%p1 st.global.v2.u16 [%rd1], {%rs1, %rs1};
    st.global.u32 [%rd1+4], %r1;
    ret;
}
"""


def test_instructions_are_found_behind_guards_labels_and_braces_but_not_in_comments():
    assert [one.form for one in ptx.instructions(KERNEL)] == (
        "ld.param.u64 ld.global.u16 ld.global.u16 setp.eq.s32 bra mov.b32 mov.b32 add.s32 st.global.v2.u16 "
        "st.global.u32 ret"
    ).split()


def test_harvesting_keeps_an_example_for_each_width_of_register():
    assert operands_by_form([KERNEL])["ld.global.u16"] == ["%b16,[%b64]", "%b32,[%b64]"]


@pytest.mark.parametrize(
    "form, altered, respect",
    [
        ("min.u32", "max.u32", "operation"),
        ("shr.s64", "shl.b64", "operation"),
        ("ld.global.v2.f64", "ld.global.v2.b32", "type"),
        ("cvt.rn.f16.f32", "cvt.rn.bf16.f32", "type"),
        ("dp4a.s32.s32", "dp4a.s32.u32", "signedness"),
        ("fma.rn.sat.f32", "fma.rn.ftz.sat.f32", "rounding"),
        ("sub.f64", "sub.rm.f64", "rounding"),
        ("setp.gtu.f32", "setp.gt.f32", "comparison"),
    ],
)
def test_a_form_has_the_neighbour(form, altered, respect):
    assert neighbours(form)[altered] == respect


def test_no_form_is_its_own_neighbour():
    assert [form for form in read_forms(TOOL / "forms.txt") if form in neighbours(form)] == []


@pytest.mark.parametrize(
    "form, altered, operands, is_harmless",
    [
        ("add.s32", "add.u32", "%b32", True),
        ("mul.hi.s32", "mul.hi.u32", "%b32", False),
        ("atom.min.s32", "atom.min.u32", "%b32", False),
        ("setp.eq.s32", "setp.eq.u32", "%pred,%b32", True),
        ("setp.eq.s32", "setp.eq.f32", "%pred,%b32", False),
        ("setp.lt.s32", "setp.lt.u32", "%pred,%b32", False),
        ("ld.s32", "ld.u32", "%b32,[%b64]", True),
        ("ld.s32", "ld.u32", "%b64,[%b64]", False),
        ("st.s8", "st.u8", "[%b64],%b32", True),
        ("st.u16", "st.u8", "[%b64],%b32", False),
        ("cvt.u16.u32", "cvt.s16.u32", "%b16,%b32", True),
        ("cvt.u16.u32", "cvt.s16.u32", "%b32,%b32", False),
        ("cvt.s64.s32", "cvt.s64.u32", "%b64,%b32", False),
        ("div.approx.f32", "div.rn.f32", "%f32", True),
        ("div.rn.f32", "div.approx.f32", "%f32", False),
        ("cvt.rn.f64.s32", "cvt.rz.f64.s32", "%f64", True),
        ("cvt.rn.f32.s32", "cvt.rz.f32.s32", "%f32", False),
        ("cvt.rzi.u32.f32", "cvt.rmi.u32.f32", "%b32", True),
        ("cvt.rzi.s32.f32", "cvt.rmi.s32.f32", "%b32", False),
        ("cvt.rzi.s32.f32", "cvt.rzi.ftz.s32.f32", "%b32", True),
        ("cvt.rmi.s32.f32", "cvt.rmi.ftz.s32.f32", "%b32", False),
        ("cvt.rn.bf16.f32", "cvt.rn.ftz.bf16.f32", "%b16", False),
    ],
)
def test_an_alteration_is_harmless_only_where_a_rule_proves_it(form, altered, operands, is_harmless):
    assert bool(proving_rule(form, altered, operands)) == is_harmless


def test_a_sample_takes_every_form_once_before_any_twice():
    mutants = [Mutant(form, str(number), "", HARMFUL, None) for form in "abc" for number in range(5)]
    assert {mutant.form for mutant in spread(mutants, 1)[:3]} == set("abc")
    assert spread(mutants, 1) == spread(mutants, 1) != spread(mutants, 2)


@pytest.mark.parametrize(
    "verdict, code, failed_check, altered, outcome",
    [
        ("failed", "wrong-result", "saxpy", 1, mutate.CAUGHT),
        ("failed", "check-timeout", "saxpy", 1, mutate.CAUGHT_OTHERWISE),
        ("proven", None, None, 1, mutate.PROVEN),
        ("failed", "wrong-result", "saxpy", 0, mutate.NOT_JUDGED),
        ("failed", "build-failed", "build", 1, mutate.NOT_JUDGED),
        ("built", "gpu-busy", None, 1, mutate.NOT_JUDGED),
    ],
)
def test_only_a_wrong_result_from_altered_code_counts_as_caught(verdict, code, failed_check, altered, outcome):
    assert mutate.outcome_of(Run(verdict, [{"code": code}] if code else [], [failed_check], altered, 0)) == outcome


def test_ptxas_decides_which_neighbours_are_mutants(cuda12):
    mutants = mutants_of(cuda12 / "bin/ptxas", "90", {"ld.global.u16": ["%b16,[%b64]"]})
    statuses = {mutant.altered: mutant.status for mutant in mutants}
    assert [statuses[f"ld.global.{name}"] for name in ("u8", "s16", "u32")] == [HARMFUL, HARMLESS, REFUSED]


def test_the_wrapper_alters_the_instructions_that_assemble_and_leaves_its_input_alone(cuda12, tmp_path):
    def assemble(toolkit, text, **variables):
        (tmp_path / "kernel.ptx").write_text(text)
        command = [toolkit / "bin/ptxas", "-arch=sm_80", "kernel.ptx", "-o", "kernel.cubin"]
        subprocess.run(command, cwd=tmp_path, env=os.environ | variables, check=True)
        assert (tmp_path / "kernel.ptx").read_text() == text
        return (tmp_path / "kernel.cubin").read_bytes()

    make_tools(cuda12, tmp_path)
    faulty = assemble(tmp_path / "cuda", KERNEL, PTXAS_MUTATION="ld.global.u16 ld.global.u32", PTXAS_RECORD="record")
    assert faulty == assemble(cuda12, KERNEL.replace("ld.global.u16 %r1", "ld.global.u32 %r1"))
    assert faulty != assemble(cuda12, KERNEL) == assemble(tmp_path / "cuda", KERNEL)
    assert (tmp_path / "record").read_text() == "1\n"


def test_clang_s_kept_ptx_gives_the_object_that_a_whole_compile_gives(cuda12, tmp_path):
    clang = shutil.which("clang++-19") or pytest.skip("clang++-19 is not installed")
    make_tools(cuda12, tmp_path, "clang-cuda")
    target = next((tmp_path / "cuda/targets").iterdir())
    (tmp_path / "kernel.cu").write_text("__global__ void least(unsigned* p) { p[0] = min(p[0], p[1]); }\n")
    flags = [f"--cuda-path={target}", f"-B{tmp_path}/cuda/bin", f"-isystem{target}/include", "--cuda-gpu-arch=sm_80"]

    def build(**variables):
        command = [tmp_path / "launcher", clang, *flags, "-O2", "-c", "kernel.cu", "-o", "kernel.o"]
        subprocess.run(command, cwd=tmp_path, env=os.environ | variables, check=True)
        return (tmp_path / "kernel.o").read_bytes()

    mutation = {"PTXAS_MUTATION": "min.u32 max.u32", "PTXAS_RECORD": "record"}
    assert build() != build(KEPT_BUILD="yes", **mutation) == build(**mutation)
    assert (tmp_path / "record").read_text() == "1\n1\n"
