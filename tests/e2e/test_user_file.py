"""CMakeUserPresets.json is the user's: what setup may change in it, and when it must not write at all."""

import json
import os
import stat

import pytest
from sandbox import BINARY, CPU, UNPROVED, USER_PRESETS

QUICK = (*CPU, UNPROVED)
MINE = {"name": "mine", "generator": "Ninja", "cacheVariables": {"Z": "1", "A": "zwölf"}}
PLAIN = json.dumps({"version": 3, "configurePresets": [MINE, {"name": "also"}]}, indent=2, ensure_ascii=False) + "\n"
COMMENTED = """\
{
  "version": 3, // beside
  "configurePresets": [
    {/* inside */ "name": "mine", "displayName": "// no comment ] }"} // after
    // last
  ]
  // at the end
}
"""
FILES = {
    "plain": PLAIN.encode(),
    "crlf": PLAIN.replace("\n", "\r\n").encode(),
    "bom": b"\xef\xbb\xbf" + PLAIN.encode(),
    "tabs": PLAIN.replace("  ", "\t").encode(),
    "one-line": b'{"configurePresets":[{"name":"mine"}],"version":3}',
    "comments": COMMENTED.encode(),
    "comments-crlf": COMMENTED.replace("\n", "\r\n").encode(),
    "empty-lists": b'{"version": 4, "configurePresets": [{"name": "mine"}], "buildPresets": [], "testPresets": [ ]}\n',
    "vendor": b'{"version": 3, "vendor": {"x": [1.50, 1e3, "\\u00e9"]}, "configurePresets": [{"name": "mine"}]}\n',
    "old-schema": b'{"version": 2, "configurePresets": [{"name": "mine", "generator": "Ninja", "binaryDir": "b"}]}\n',
}


def holds_in_order(whole, part):
    rest = iter(whole)
    return all(byte in rest for byte in part)


def require_cmake_to_take_comments(box):
    if box.run("cmake", "--list-presets", status=None).returncode != 0:
        pytest.skip("this CMake takes no comments in presets")


def edit(box, change):
    content = box.user_file()
    change(content)
    box.write(USER_PRESETS, content)


@pytest.mark.parametrize("style", FILES)
def test_setup_only_adds_to_the_users_file_and_remove_restores_its_bytes(box, style):
    file = box.write(USER_PRESETS, FILES[style])
    if style.startswith("comments"):
        require_cmake_to_take_comments(box)
    before = box.files()
    box.setup(*QUICK)
    assert holds_in_order(file.read_bytes(), FILES[style].replace(b'"version": 2', b'"version": 3'))
    assert box.listed()[0] == "mine" and "kitprobe" in box.listed()

    written = box.files()
    assert not box.setup(*QUICK)["written"]
    assert box.files() == written

    box.setup(*QUICK, "-G", "Unix Makefiles")
    box.setup("--remove")
    assert box.files() == before


def test_remove_keeps_a_raised_schema_that_the_users_presets_have_come_to_need(box):
    box.write(USER_PRESETS, FILES["old-schema"])
    box.setup(*QUICK)
    edit(box, lambda content: content["configurePresets"].append({"name": "later", "toolchainFile": "x.cmake"}))
    box.setup("--remove")
    assert box.listed() == ["mine", "later"]


def test_new_lines_end_as_the_files_own_do(box):
    file = box.write(USER_PRESETS, FILES["crlf"])
    box.setup(*QUICK)
    assert b"\n" not in file.read_bytes().replace(b"\r\n", b"")


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_the_file_keeps_its_mode(box, mode):
    file = box.write(USER_PRESETS, PLAIN)
    file.chmod(mode)
    box.setup(*QUICK)
    assert stat.S_IMODE(file.stat().st_mode) == mode


def test_a_linked_file_stays_a_link(box):
    target = box.write(box.home / "presets.json", PLAIN)
    (box.project / USER_PRESETS).symlink_to(target)
    box.setup(*QUICK)
    assert (box.project / USER_PRESETS).is_symlink() and "kitprobe" in target.read_text()
    box.setup("--remove")
    assert (box.project / USER_PRESETS).is_symlink() and target.read_text() == PLAIN


def test_a_second_run_touches_no_file(box):
    def stamps():
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in box.project.rglob("*")}

    box.setup(*CPU)
    before = stamps()
    assert "Nothing to change" in box.text("setup").stdout
    assert stamps() == before


def test_remove_leaves_a_project_that_had_no_file_as_it_was(box):
    before = box.files()
    box.setup(*QUICK, "--all")
    assert box.setup("--remove")["written"]
    assert box.files() == before
    assert not box.setup("--remove")["written"]


def test_remove_keeps_what_the_user_added_since(box):
    box.setup(*QUICK)
    edit(box, lambda content: content["configurePresets"].insert(1, MINE))
    notes = box.write(".kitprobe/notes.txt", "mine")
    version = box.user_file()["version"]
    box.setup("--remove")
    assert box.user_file() == {"version": version, "configurePresets": [MINE]}
    assert list(notes.parent.iterdir()) == [notes]


def test_a_renamed_copy_of_a_generated_preset_is_the_users_and_keeps_its_toolchain_file(box):
    name = box.setup(*QUICK).kit["preset"]
    copy = {**box.presets()[name], "name": "copy"}
    edit(box, lambda content: content["configurePresets"].append(copy))
    box.setup("--remove")
    assert box.presets() == {"copy": copy}
    assert box.configure("copy").is_dir()


def test_the_projects_own_presets_file_is_never_written(box):
    box.project_presets({"name": "theirs"})
    before = box.files()
    box.setup(*QUICK, "--inherit", "theirs")
    assert before.items() <= box.files().items()
    assert "include" not in box.user_file()


@pytest.mark.parametrize("words", [QUICK, ("--remove",)], ids=["setup", "remove"])
@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"[]",
        b'{"version": 3,',
        b'{"version": 3, "version": 3}',
        b"{}",
        b'{"version": 3, "configurePresets": {}}',
        b'{"version": 3, "configurePresets": [{}]}',
        b'{"version": 3, "x": "\xff"}',
        '{"version": 3}'.encode("utf-16"),
        b'{"version": 3} /* open',
        b'{"version": 3, "x": ' + b"[" * 5000 + b"]" * 5000 + b"}",
    ],
    ids=range(11),
)
def test_a_file_that_cannot_be_parsed_is_named_and_left_alone(box, content, words):
    box.write(USER_PRESETS, content)
    assert USER_PRESETS in box.refused("file-invalid", *words)


def test_a_file_that_cmake_refuses_is_left_alone(box):
    box.write(USER_PRESETS, {"version": 3, "configurePresets": [{"name": "mine", "colour": "red"}]})
    assert "CMake" in box.refused("file-invalid", *QUICK)


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_something_else_in_the_files_place_is_refused(box, make):
    make(box.project / USER_PRESETS)
    assert USER_PRESETS in box.refused("file-unreadable", *QUICK)


def test_a_write_that_fails_leaves_the_users_file_alone(box):
    box.write(USER_PRESETS, PLAIN)
    box.write(".kitprobe", "a file where the directory belongs")
    assert ".kitprobe" in box.refused("file-unwritable", *QUICK)


@pytest.mark.parametrize("file", [USER_PRESETS, "CMakePresets.json"])
@pytest.mark.parametrize("name", ["kitprobe", "kitprobe-debug"])
def test_a_name_that_is_taken_is_refused(box, file, name):
    box.write(file, {"version": 3, "configurePresets": [{"name": name}]})
    assert file in box.refused("preset-name-taken", *QUICK)


@pytest.mark.parametrize("words", [(*QUICK, "-D", "NEW=1"), ("--remove",)], ids=["setup", "remove"])
def test_a_comment_inside_a_generated_preset_is_never_lost(box, words):
    box.setup(*QUICK)
    file = box.project / USER_PRESETS
    file.write_text(file.read_text().replace('"generator"', '// keep me\n"generator"', 1))
    require_cmake_to_take_comments(box)
    assert not box.setup(*QUICK)["written"]
    assert "line" in box.refused("comment-would-be-lost", *words)


@pytest.mark.parametrize(
    "key, preset",
    [
        ("configurePresets", {"name": "mine", "inherits": "kitprobe"}),
        ("buildPresets", {"name": "mine", "configurePreset": "kitprobe"}),
        ("testPresets", {"name": "mine", "inherits": ["kitprobe-debug"]}),
        ("workflowPresets", {"name": "mine", "steps": [{"type": "configure", "name": "kitprobe"}]}),
    ],
)
def test_remove_is_refused_while_a_users_preset_needs_a_generated_one(box, key, preset):
    box.setup(*QUICK)
    edit(box, lambda content: content.update({"version": 6, key: [*content.get(key, []), preset]}))
    assert '"mine"' in box.refused("preset-in-use", "--remove")


def test_a_new_kit_is_refused_while_a_users_preset_inherits_the_old_one(box, gcc8, gcc15):
    box.setup(*QUICK, "--compiler", gcc8)
    edit(box, lambda content: content["configurePresets"].append({"name": "mine", "inherits": "cpu-gcc8"}))
    assert "cpu-gcc8" in box.refused("preset-in-use", *QUICK, "--compiler", gcc15)
    edit(box, lambda content: content["configurePresets"][-1].update(inherits="kitprobe"))
    box.setup(*QUICK, "--compiler", gcc15)
    assert box.resolved("mine")[0]["CMAKE_CXX_COMPILER"] == str(gcc15)


def test_setups_that_run_at_once_leave_one_whole_result(box):
    box.write(USER_PRESETS, PLAIN)
    runs = [box.start(BINARY, "setup", *QUICK, "--fresh", "--std", standard) for standard in (17, 20) * 3]
    outputs = [run.communicate() for run in runs]
    assert [run.returncode for run in runs] == [0] * 6, outputs
    assert box.presets()["mine"] == MINE
    assert not box.setup(UNPROVED, "--check").errors


def test_dry_run_prints_what_setup_then_writes(box):
    before = box.files()
    planned = box.setup(*QUICK, "--dry-run")["files"]
    assert '"configurePresets"' in box.text("setup", *QUICK, "--dry-run").stdout
    assert box.files() == before
    box.setup(*QUICK)
    written = {str(box.project / name): text for name, text in box.files().items() if text and name not in before}
    assert {file["path"]: file["text"].encode() for file in planned} == written


def test_dry_run_of_remove_removes_nothing(box):
    box.setup(*QUICK)
    before = box.files()
    assert {file["action"] for file in box.setup("--remove", "--dry-run")["files"]} == {"remove"}
    assert box.files() == before


def test_check_exits_1_on_any_difference_and_writes_nothing(box):
    assert USER_PRESETS in box.refused("presets-outdated", *QUICK, "--check", status=1)
    box.setup(*QUICK)
    assert not box.setup(UNPROVED, "--check")["written"]
    assert USER_PRESETS in box.refused("presets-outdated", UNPROVED, "--check", "-D", "NEW=1", status=1)
    toolchain = next(box.project.glob(".kitprobe/*.cmake"))
    toolchain.write_text(toolchain.read_text() + "set(EDITED 1)\n")
    assert toolchain.name in box.refused("presets-outdated", UNPROVED, "--check", status=1)


def test_setup_says_what_git_makes_of_the_file(box):
    def notes():
        findings = box.setup(*QUICK)["findings"]
        return {finding["code"]: finding["severity"] for finding in findings if finding["code"].startswith("presets-")}

    assert notes() == {}
    box.run("git", "init", "-q")
    assert notes() == {"presets-not-ignored": "note"}
    assert ".kitprobe" not in box.run("git", "status", "--porcelain", "--untracked-files=all").stdout
    box.write(".gitignore", USER_PRESETS + "\n")
    assert notes() == {}
    box.run("git", "add", "--force", USER_PRESETS)
    assert notes() == {"presets-tracked": "warning"}
