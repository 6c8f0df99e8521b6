"""Other users, environments, locales and streams than a developer's shell has, and tools with bad habits."""

import shutil

import pytest
from sandbox import BINARY, CPU, IS_ROOT, NOBODY, UNPROVED, USER_PRESETS
from tools import assert_no_process_is_left, wrapped_gcc

QUICK = (*CPU, UNPROVED)


def test_an_ordinary_user_with_an_empty_environment_gets_a_proved_preset(user):
    # Unlike clang, GCC looks for its linker on PATH.
    assert "Built" in user.run("env", "-i", BINARY, "setup", *CPU, "--compiler", "gcc").stdout
    for step in ((), ("--build",)):
        user.run("env", "-i", shutil.which("cmake"), *step, "--preset", "kitprobe")


@pytest.mark.parametrize("closed, mode", [(".", 0o555), (USER_PRESETS, 0o444), (".kitprobe", 0o555)])
def test_a_read_only_project_is_refused_only_where_it_would_have_to_change(user, closed, mode):
    user.setup(*QUICK)
    user.configure()
    (user.project / closed).chmod(mode)
    assert not user.setup(*QUICK)["written"]
    assert "Permission denied" in user.refused("file-unwritable", *QUICK, "--std", 20)


def test_presets_that_cannot_be_read_are_not_taken_for_absent_ones(user):
    (user.project / USER_PRESETS).chmod(0o200)
    assert USER_PRESETS in user.setup(*QUICK, status=2).says("file-unreadable")


@pytest.mark.skipif(not IS_ROOT, reason="only root can play two users")
def test_another_users_cache_is_neither_believed_nor_written(user, box):
    cache = box.env["KITPROBE_CACHE_DIR"] = user.env["KITPROBE_CACHE_DIR"]

    def contents():
        return {path: path.stat().st_ctime_ns for path in cache.rglob("*")}

    for owner, other in ((user, box), (box, user)):
        owner.kitprobe("kits", *CPU)
        for path in (cache, *cache.rglob("*")):
            path.chmod(0o777)
        before = contents()
        assert other.setup(*QUICK)["written"]
        assert before and contents() == before
        shutil.rmtree(cache)


@pytest.mark.skipif(not IS_ROOT, reason="only root can play two users")
def test_under_sudo_nothing_in_the_users_project_or_home_becomes_roots(user, box):
    """sudo(8): it sets SUDO_UID, and with -E it keeps HOME."""
    del box.env["KITPROBE_CACHE_DIR"]
    box.env.update(SUDO_UID=NOBODY, HOME=user.home)
    user.setup(*QUICK, "--build-dir", "out", "--std", 20)
    user.configure()
    shutil.rmtree(user.project / ".kitprobe")
    reports = ("--junit", user.project / "new/deep/report.xml", "--html", user.home / "report.html")
    box.setup(user.project, *QUICK, "--std", 17, "--save", "--clangd", *reports)
    box.kitprobe("bundle", user.project, "-o", user.home / "bundles/first")
    box.text("env", user.project, "--std", 20)

    paths = [*user.project.rglob("*"), *user.home.rglob("*")]
    assert {".kitprobe", "kitprobe.json", "CMakeCache.txt.old", "report.xml", "first"} <= {path.name for path in paths}
    assert [path for path in paths if (path.lstat().st_uid, path.lstat().st_gid) != (NOBODY, NOBODY)] == []
    assert user.setup(*QUICK, "--std", 20)["written"]


@pytest.mark.skipif(not IS_ROOT, reason="only root can play two users")
def test_under_sudo_the_default_socket_is_not_in_the_callers_runtime_directory(user, box):
    script = 'mount -t tmpfs none /run && exec "$@"'  # the system's socket is then nobody else's
    words = ("unshare", "--mount", "sh", "-c", script, "sh", BINARY, "status")
    if box.run(*words[:-2], "true", status=None).returncode != 0:
        pytest.skip("this user can make no mount namespace")
    box.env["XDG_RUNTIME_DIR"] = user.home
    assert str(user.home) in box.run(*words, status=2).stderr
    assert "/run/kitprobe/kitprobe.sock" in box.run(*words, status=2, env={"SUDO_UID": NOBODY}).stderr


def test_no_locale_changes_what_is_written_or_reported(box):
    # Turkish has a decimal comma and its own capital of i. Where its source is not installed, it is one more bad name.
    (box.directory / "locales").mkdir()
    box.run("sh", "-c", "localedef -i tr_TR -f ISO-8859-9 ../locales/tr_TR.ISO-8859-9", status=None)
    box.use_project("prøject")
    words = ("setup", *QUICK, "-G", "NINJA", "-D", "TITLE:string=İı 1.5", "--timeout", "20.5", "--dry-run")
    usual = box.kitprobe(*words)
    for name in ("C", "tr_TR.ISO-8859-9", "no_SUCH.locale"):
        report = box.kitprobe(*words, "--no-cache", env={"LC_ALL": name, "LANGUAGE": "tr", "LOCPATH": "../locales"})
        assert (report["files"], report["findings"]) == (usual["files"], usual["findings"])


def test_a_closed_output_pipe_exits_2_and_the_presets_are_whole(box):
    with box.start(BINARY, "setup", *QUICK, "--no-cache") as process:
        process.stdout.close()
    assert process.returncode == 2
    assert not box.setup(UNPROVED, "--check").errors
    assert_no_process_is_left(box)


@pytest.mark.parametrize("closed, status", [("<&-", 0), ("2>&-", 0), ("<&- >&- 2>&-", 2), (">/dev/full", 2)])
def test_closed_standard_streams_are_not_taken_for_broken_tools(box, closed, status):
    box.run("sh", "-c", f'exec "$@" {closed}', "sh", BINARY, "setup", *QUICK, "--no-cache", status=status)
    assert not box.setup(UNPROVED, "--check").errors


HABITS = {
    "asks-the-terminal": "read -r answer </dev/tty",
    "starts-a-server": "setsid sleep 300 </dev/null >/dev/null 2>&1 &",
    "starts-a-job-with-no-environment": """bash -mc 'env -i HOME="$HOME" sleep 300 &' </dev/null >/dev/null 2>&1""",
    "prints-latin-1": r"printf 'Gr\374\337e\n' >&2",
}


@pytest.mark.parametrize("habit", HABITS)
def test_a_compiler_with_a_bad_habit_is_usable_and_leaves_no_process(box, habit):
    assert box.setup(*QUICK, "--compiler", wrapped_gcc(box, "own", HABITS[habit]))["written"]
    assert_no_process_is_left(box)


@pytest.mark.parametrize("wait", ["until read -r line; do sleep 1; done", "kill -STOP $$", "exec >&- 2>&-; sleep 300"])
def test_a_tool_that_waits_for_ever_is_given_up_and_named(box, wait):
    cmake = box.script("own/bin/cmake", wait)
    report = box.kitprobe("scan", "--search", cmake.parents[1], "--timeout", 0.5)
    assert any(str(cmake) in finding["evidence"] for finding in report["findings"])
    assert_no_process_is_left(box)
