"""Prints "NAME VERSION BYTES" for the wheel that pip would take for each requirement, without downloading it.

Usage: list_wheels.py REQUIREMENT...

A requirement with extras is taken to be a small list of other wheels. It is read, and those are printed too. A version
of "-" means that no wheel meets the requirement, and "?" that the index lists none at all. A size of "-" means that the
index does not tell.

pip's command line cannot do this: it prints no size before a download, and before version 25.3 its dry run downloads
every wheel. So this uses pip's own modules, for the sake of its settings for mirrors and proxies. pip does not promise
that they stay as they are, and kitprobe goes on without sizes if this script fails.
"""

import io
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from email import message_from_bytes
from typing import Any

from pip._internal.commands import create_command
from pip._vendor.packaging.requirements import Requirement
from pip._vendor.packaging.specifiers import SpecifierSet
from pip._vendor.packaging.utils import canonicalize_name


class Index:
    def __init__(self, requirements: "list[Requirement]") -> None:
        self.requirements = requirements
        pip: Any = create_command("download")
        options, _ = pip.parse_args(["--only-binary=:all:"])
        self.session = pip._build_session(options)
        self.session.auth.prompting = False
        self.finder = pip._build_package_finder(options, self.session)
        self.sizes: dict[str, Any] = {}
        self.session.hooks["response"].append(self.note_sizes)

    def note_sizes(self, response: Any, **_: Any) -> None:
        """An index that answers in JSON may give the sizes, which pip drops."""
        if response.ok and "pypi.simple.v1+json" in response.headers.get("Content-Type", ""):
            self.sizes.update({file["filename"]: file.get("size") for file in response.json()["files"]})

    def named(self, name: str) -> "list[Requirement]":
        return [one for one in self.requirements if canonicalize_name(one.name) == name]

    def best_wheel(self, name: str) -> Any:
        versions = SpecifierSet(",".join(str(one.specifier) for one in self.named(name)))
        return self.finder.find_best_candidate(name, versions).best_candidate

    def add_extras_of(self, name: str) -> None:
        best = self.best_wheel(name)
        if best is None:
            return
        extras = {extra for one in self.named(name) for extra in one.extras}
        with zipfile.ZipFile(io.BytesIO(self.session.get(best.link.url_without_fragment).content)) as wheel:
            metadata = wheel.read(next(file for file in wheel.namelist() if file.endswith(".dist-info/METADATA")))
        # Parsing a line is slow, and most are of other extras.
        for line in message_from_bytes(metadata).get_all("Requires-Dist", []):
            other = Requirement(line) if any(extra in line.partition(";")[2] for extra in extras) else None
            if other and other.marker and any(other.marker.evaluate({"extra": extra}) for extra in extras):
                self.requirements.append(other)

    def describe(self, name: str) -> str:
        best = self.best_wheel(name)
        if best is None:
            return f"{name} {'-' if self.finder.find_all_candidates(name) else '?'} -"
        size = self.sizes.get(best.link.filename)
        if size is None:
            answer = self.session.head(best.link.url_without_fragment, allow_redirects=True)
            size = answer.headers.get("Content-Length", "-") if answer.ok else "-"
        return f"{name} {best.version} {size}"


def main(texts: "list[str]") -> None:
    index = Index([Requirement(text) for text in texts])
    for name in {canonicalize_name(one.name) for one in index.requirements if one.extras}:
        index.add_extras_of(name)
    names = dict.fromkeys(canonicalize_name(one.name) for one in index.requirements)
    with ThreadPoolExecutor(max_workers=4) as pool:
        print("\n".join(pool.map(index.describe, names)))


if __name__ == "__main__":
    main(sys.argv[1:])
