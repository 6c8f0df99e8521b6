"""Prints "NAME VERSION BYTES" for the wheel that pip would take for each requirement, without downloading it.

Usage: list_wheels.py DIR REQUIREMENT...

A requirement that is installed in DIR also brings those of its extras. A version of "-" means that no wheel meets the
requirement, and "?" that the index lists none at all. A size of "-" means that the index does not tell.

pip's command line cannot do this: it prints no size before a download, and before version 25.3 its dry run downloads
every wheel. So this uses pip's own modules, for the sake of its settings for mirrors and proxies. pip does not promise
that they stay as they are, and kitprobe goes on without sizes if this script fails.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from email import message_from_string
from pathlib import Path
from typing import Any

from pip._internal.commands import create_command
from pip._vendor.packaging.requirements import Requirement
from pip._vendor.packaging.specifiers import SpecifierSet
from pip._vendor.packaging.utils import canonicalize_name


def with_extras(requirement: Requirement, installed: Path) -> "list[Requirement]":
    found = [requirement]
    for metadata in installed.glob(requirement.name.replace("-", "_") + "-*.dist-info/METADATA"):
        for line in message_from_string(metadata.read_text(encoding="utf-8")).get_all("Requires-Dist", []):
            other = Requirement(line)
            if any(other.marker is None or other.marker.evaluate({"extra": extra}) for extra in requirement.extras):
                found.append(other)
    return found


def main(installed: Path, requirements: "list[str]") -> None:
    versions: dict[str, SpecifierSet] = {}
    for text in requirements:
        for one in with_extras(Requirement(text), installed):
            name = canonicalize_name(one.name)
            versions[name] = versions.get(name, SpecifierSet()) & one.specifier

    pip: Any = create_command("download")
    options, _ = pip.parse_args(["--only-binary=:all:"])
    session = pip._build_session(options)
    session.auth.prompting = False
    finder = pip._build_package_finder(options, session)

    def describe(name: str) -> str:
        if not finder.find_all_candidates(name):
            return f"{name} ? -"
        best = finder.find_best_candidate(name, versions[name]).best_candidate
        if best is None:
            return f"{name} - -"
        if best.link.is_file:
            return f"{name} {best.version} {os.path.getsize(best.link.file_path)}"
        answer = session.head(best.link.url_without_fragment, allow_redirects=True)
        return f"{name} {best.version} {answer.headers.get('Content-Length', '-') if answer.ok else '-'}"

    with ThreadPoolExecutor(max_workers=8) as pool:
        print("\n".join(pool.map(describe, versions)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
