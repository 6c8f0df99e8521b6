"""The manual's commands work and print what it shows, its links lead somewhere, and its reference is up to date."""

import contextlib
import os
import re
import signal
from dataclasses import dataclass

import pytest
from sandbox import BINARY, REPOSITORY

GENERATED = ("commands", "config", "findings", "metrics")
PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/**/*.md")), *REPOSITORY.glob("tests/*/README.md")]
PAGES = [page for page in PAGES if "build" not in page.relative_to(REPOSITORY).parts]
HAND_WRITTEN = [page for page in PAGES if page.stem not in GENERATED]
GUIDES = [page for page in HAND_WRITTEN if "tests" not in page.relative_to(REPOSITORY).parts]
# The others show a machine without one.
WITH_GPU = ("README", "images", "daemon")


@dataclass
class Block:
    commands: list[str]
    output: list[str]
    is_run: bool


def blocks_of(page):
    blocks = []
    for mark, kind, text in re.findall(r"(<!-- not run -->\n)?```(sh|console)\n(.*?)```", page.read_text(), re.DOTALL):
        lines = text.splitlines()
        commands = lines if kind == "sh" else [line[2:] for line in lines if line.startswith("$ ")]
        output = [] if kind == "sh" else [line for line in lines if not line.startswith("$ ")]
        blocks.append(Block(commands, output, not mark))
    return blocks


def wording_of(line):
    """A line's words, without the versions, paths, names, times and rankings that differ between machines."""
    line = line.replace("NVIDIA", "")  # the stand-in GPU has another name
    return [word for word in line.split() if not re.search(r"[\d/]|^(ok|best)$", word)]


def shows(output, line):
    def has_its_words_in_order(printed):
        rest = iter(printed.split())
        return all(word in rest for word in wording_of(line))

    return any(map(has_its_words_in_order, output.splitlines()))


@contextlib.contextmanager
def ending_background_jobs(box):
    jobs = box.write(box.directory / "jobs", "")
    try:
        yield jobs
    finally:
        for job in jobs.read_text().split():
            os.kill(int(job), signal.SIGTERM)


@pytest.mark.parametrize(
    "page", [page for page in GUIDES if any(block.is_run for block in blocks_of(page))], ids=lambda page: page.stem
)
def test_a_guides_commands_work_in_order_and_print_what_it_shows(page, box, cuda12, gcc8, gcc15, no_gpu, request):
    box.copy_project(REPOSITORY / "docs/example")
    box.put_first_on_path(BINARY.parent)
    box.env["CUDA_HOME"] = cuda12
    box.env["KITPROBE_SEARCH_PATH"] = f"{gcc8.parents[1]}:{gcc15.parents[1]}"
    box.env["KITPROBE_SOCKET"] = box.directory / "socket"
    if page.stem in WITH_GPU:
        request.getfixturevalue("gpus")
    if page.stem == "platforms":
        request.getfixturevalue("rocm")

    with ending_background_jobs(box) as jobs:
        for block in filter(lambda block: block.is_run, blocks_of(page)):
            printed = ""
            for command in block.commands:
                script = f"{command[:-1]} &>background.log & echo $! >>{jobs}" if command.endswith(" &") else command
                done = box.run("bash", "-o", "pipefail", "-c", script)
                printed += done.stdout + done.stderr
            assert [line for line in block.output if not shows(printed, line)] == [], printed


def test_other_wording_does_not_pass_for_the_shown_output():
    assert shows("✓ Built  cuda12.4-gcc8  9 checks, 1.5 s", "✓ Built  cuda13.0-gcc12  7 checks, 9.6 s")
    assert not shows("✓ Built  cuda12.4-gcc8  9 checks, 1.5 s", "✓ Proven  cuda12.4-gcc8  9 checks, 1.5 s")


def test_every_command_and_flag_that_the_manual_names_exists(box):
    flags = {}
    for page in GUIDES:
        for command, rest in re.findall(
            r"(?:^|[`'$(] ?|[-:|&] )kitprobe ([a-z]+)( -[^`|&#\n]*)", page.read_text(), re.M
        ):
            flags.setdefault(command, set()).update(re.findall(r" (--[\w-]+)", rest.partition(" -- ")[0]))
    assert {"setup", "validate", "status"} <= set(flags)
    for command, named in flags.items():
        assert named <= set(re.findall(r"--[\w-]+", box.text(command, "--help").stdout)), command


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_its_heading():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)]+)\)", page.read_text())]
    assert len(links) > 50
    for page, link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), (page, link)
        assert not anchor or anchor in anchors_of(target), (page, link)


def test_the_readme_links_every_page():
    readme = (REPOSITORY / "README.md").read_text()
    assert [page.name for page in REPOSITORY.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", GENERATED)
def test_the_reference_is_what_the_program_prints(box, page):
    assert (REPOSITORY / f"docs/{page}.md").read_text() == box.text("manual", page).stdout, "run ./dev docs"


def test_every_description_is_of_a_command_or_flag_that_exists():
    source = (REPOSITORY / "probe/commands/descriptions.cpp").read_text()
    reference = (REPOSITORY / "docs/commands.md").read_text()
    starts = re.findall(r'^    \{"[^"]*",\s+"([^"\\]{20,})', source, re.MULTILINE)
    assert starts and [start for start in starts if start not in reference] == []
