"""One test's home, project and environment, and the way that it runs kitprobe and other tools."""

import functools
import json
import os
import shutil
import signal
import subprocess
import textwrap
from pathlib import Path

import jsonschema

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[1]
BINARY = Path(os.environ.get("KITPROBE", REPOSITORY / "build/dev/bin/kitprobe")).resolve()
HAS_GPU = any(Path("/dev").glob("nvidia[0-9]*")) or Path("/dev/dxg").exists()
NOBODY = 65534
IS_ROOT = os.geteuid() == 0

USER_PRESETS = "CMakeUserPresets.json"
CPU = ("--cuda", "none")
UNPROVED = "--no-validate"


@functools.cache
def validator_of(name):
    schema = json.loads((REPOSITORY / "docs" / name).read_text())
    return jsonschema.validators.validator_for(schema)(schema)


def report_schema():
    return validator_of("report.schema.json")


def config_schema():
    return validator_of("kitprobe.schema.json")


class Report(dict):
    """What `--json` printed."""

    @property
    def kit(self):
        return self["kits"][0]

    @property
    def checks(self):
        return {check["name"]: check["status"] for check in self.kit["checks"]}

    @property
    def codes(self):
        return {finding["code"] for finding in self["findings"]}

    @property
    def errors(self):
        return {finding["code"] for finding in self["findings"] if finding["severity"] == "error"}

    @property
    def was_cached(self):
        return next(check for check in self.kit["checks"] if check["name"] == "build").get("cached", False)

    def finding(self, code):
        assert code in self.codes, self["findings"]
        return next(finding for finding in self["findings"] if finding["code"] == code)

    def says(self, code):
        return " ".join(self.finding(code)[part] for part in ("message", "evidence", "fix"))


class Sandbox:
    def __init__(self, directory, cache):
        self.directory = directory
        self.home = directory / "home"
        self.home.mkdir()
        (directory / "tmp").mkdir()
        self.env = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
        self.env.update(HOME=self.home, TMPDIR=directory / "tmp", KITPROBE_CACHE_DIR=cache, LANG="C.UTF-8")
        self.use_project("project")

    def use_project(self, name):
        self.project = self.directory / name
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(empty NONE)\n")

    def write(self, name, content):
        """Writes bytes, text or JSON. A relative name is the project's."""
        file = self.project / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            content = json.dumps(content, indent=2) + "\n"
        file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return file

    def script(self, name, body):
        file = self.write(self.directory / name, "#!/bin/sh\n" + textwrap.dedent(body) + "\n")
        file.chmod(0o755)
        return file

    def cmake_lists(self, languages, *lines):
        """The project's own lines start at line 3."""
        head = ("cmake_minimum_required(VERSION 3.21)", f"project(sample {languages})")
        self.write("CMakeLists.txt", "\n".join(head + lines) + "\n")

    def project_presets(self, *configure, version=3, **others):
        self.write("CMakePresets.json", {"version": version, "configurePresets": configure, **others})

    def put_first_on_path(self, directory):
        self.env["PATH"] = f"{directory}:{self.env['PATH']}"

    def start(self, *words, env=None):
        variables = {name: str(value) for name, value in {**self.env, **(env or {})}.items()}
        return subprocess.Popen(
            [str(word) for word in words],
            cwd=self.project,
            env=variables,
            encoding="utf-8",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
        )

    def run(self, *words, status=0, env=None):
        with self.start(*words, env=env) as process:
            try:
                out, err = process.communicate(timeout=600)
            except subprocess.TimeoutExpired:
                process.terminate()
                raise
        done = subprocess.CompletedProcess(words, process.returncode, out, err)
        assert status in (None, done.returncode), f"{words} exited {done.returncode}\n{out[-4000:]}\n{err[-4000:]}"
        return done

    def text(self, *words, **options):
        return self.run(BINARY, *words, **options)

    def kitprobe(self, *words, status=0, env=None):
        """Runs a command with --json, and holds its report against what every report promises."""
        done = self.text(*words, "--json", status=None, env=env)
        assert done.stdout, f"{words} exited {done.returncode} with no report\n{done.stderr[-4000:]}"
        report = Report(json.loads(done.stdout))
        assert done.returncode == status, json.dumps(report["findings"], indent=1)
        report_schema().validate(report)
        report.time = report.pop("time", None)  # so that two reports of one machine are equal
        assert report["exit"] == status
        assert all(finding["fix"] for finding in report["findings"] if finding["severity"] == "error")
        if words[0] in ("setup", "validate"):
            assert bool(report.errors) == (status != 0), report["findings"]
        return report

    def setup(self, *words, **options):
        return self.kitprobe("setup", *words, **options)

    def validate(self, *words, **options):
        return self.kitprobe("validate", *words, **options)

    def refused(self, code, *words, status=2):
        """Runs a setup that must fail and leave the project alone, and gives the finding's text."""
        before = self.files()
        report = self.setup(*words, status=status)
        assert code in report.errors, report["findings"]
        assert self.files() == before
        return report.says(code)

    def files(self):
        """Everything in the project: a file's bytes, or None for a directory."""
        paths = self.project.rglob("*")
        return {str(path.relative_to(self.project)): path.read_bytes() if path.is_file() else None for path in paths}

    def presets(self, kind="configure"):
        return {preset["name"]: preset for preset in self.user_file()[f"{kind}Presets"]}

    def user_file(self):
        return json.loads((self.project / USER_PRESETS).read_bytes())

    def listed(self, kind="configure", cmake="cmake"):
        """The presets that CMake itself offers."""
        lines = self.run(cmake, f"--list-presets={kind}").stdout.splitlines()
        return [line.split('"')[1] for line in lines if line.startswith('  "')]

    def resolved(self, preset="kitprobe", cmake="cmake", source="."):
        """A preset's cache variables and environment, as CMake itself resolves them."""
        out = self.run(cmake, "-S", source, "--preset", preset, "-N", "--log-level=VERBOSE").stdout
        parts = []
        for part in out.partition("Preset environment variables:")[::2]:
            pairs = [line.strip().split("=", 1) for line in part.splitlines() if line.startswith("  ")]
            parts.append({name.split(":")[0]: value[1:-1] for name, value in pairs})
        return parts

    def configure(self, preset="kitprobe", cmake="cmake"):
        """Configures the project, and gives its build directory."""
        out = self.run(cmake, "--preset", preset).stdout
        return Path(out.rpartition("Build files have been written to: ")[2].strip())

    def build(self, preset="kitprobe", cmake="cmake"):
        directory = self.configure(preset, cmake)
        self.run(cmake, "--build", "--preset", preset, "--parallel", "2")
        return directory

    def copy_project(self, source):
        ignored = shutil.ignore_patterns("build", ".kitprobe", USER_PRESETS)
        shutil.copytree(source, self.project, dirs_exist_ok=True, ignore=ignored)


def cmake_cache(build_directory):
    lines = (build_directory / "CMakeCache.txt").read_text().splitlines()
    pairs = [line.split("=", 1) for line in lines if "=" in line and not line.startswith(("#", "//"))]
    return {name.split(":")[0]: value for name, value in pairs}


class OrdinaryUser(Sandbox):
    """Root's tests run its programs as `nobody`, with a copy of kitprobe that this user can reach."""

    def hand_over(self):
        for path in (self.directory, *self.directory.rglob("*")) if IS_ROOT else ():
            os.chown(path, NOBODY, NOBODY)

    def start(self, *words, env=None):
        words = [self.directory / "kitprobe" if word == BINARY else word for word in words]
        drop = ("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups") if IS_ROOT else ()
        return super().start(*drop, *words, env=env)
