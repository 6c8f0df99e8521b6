"""As much of GitHub's runner and Azure's agent as reads what a step leaves, and the tools that these tests need."""

import hashlib
import re
import shutil
import subprocess
from pathlib import Path

import yaml
from conftest import CACHE_HOME, lacking
from sandbox import REPOSITORY

FILES = ("GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")


def tool(name):
    return shutil.which(name) or shutil.which(name, path=CACHE_HOME / "kitprobe-dev/bin") or lacking(name)


def powershell(script):
    quiet = ("POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
    return ("env", *quiet, tool("pwsh"), "-NoProfile", "-NonInteractive", "-Command", script)


def entries_of(text):
    """GITHUB_ENV or GITHUB_OUTPUT. A line of neither form fails the step."""
    entries, lines = {}, iter(text.split("\n"))
    for line in filter(None, lines):
        name, form, rest = re.fullmatch(r"(.+?)(=|<<)(.*)", line).groups()
        entries[name] = rest if form == "=" else "\n".join(iter(lines.__next__, rest))
    return entries


def github_commands(log):
    return [line.strip() for line in re.split("[\r\n]", log) if line.lstrip().startswith("::") or "##[" in line]


def azure_commands(log):
    """Each command's head and data."""
    found = re.findall(r"##vso\[([^]\r\n]*)]([^\r\n]*)", log)
    codes = {"%0D": "\r", "%0A": "\n", "%3B": ";", "%5D": "]", "%AZP25": "%"}
    return [(head, re.sub("|".join(codes), lambda code: codes[code[0]], data)) for head, data in found]


class Job:
    """Each step gets fresh files, and changes the sandbox's environment for those after it."""

    def __init__(self, box):
        self.box = box
        self.action_path = REPOSITORY
        self.caches = {}
        box.env.update(
            GITHUB_ACTIONS="true", RUNNER_TEMP=box.directory / "tmp", RUNNER_TOOL_CACHE=box.directory / "tools"
        )

    def step(self, *words, status=0, env=None):
        files = {name: self.box.write(self.box.directory / name, "") for name in FILES}
        done = self.box.run(*words, status=status, env={**files, **(env or {})})
        texts = {name: file.read_bytes().decode() for name, file in files.items()}
        self.exported = entries_of(texts["GITHUB_ENV"])
        self.box.env.update(self.exported)
        for directory in texts["GITHUB_PATH"].splitlines():
            others = [other for other in self.box.env["PATH"].split(":") if other != directory]
            self.box.env["PATH"] = ":".join([directory, *others])
        self.outputs = entries_of(texts["GITHUB_OUTPUT"])
        self.summary = texts["GITHUB_STEP_SUMMARY"]
        self.status, self.log = done.returncode, done.stdout + done.stderr
        return done

    def uses_action(self, inputs, system="Linux", status=0):
        """Runs the steps of action.yml, and gives its outputs. PowerShell 7 stands in for Windows' own."""
        action = read_action()
        assert set(inputs) <= set(action["inputs"])
        known = {f"inputs.{name}": inputs.get(name, it.get("default", "")) for name, it in action["inputs"].items()}
        known |= {"runner.os": system, "runner.temp": self.box.env["RUNNER_TEMP"], "toJSON(inputs)": repr(known)}

        def evaluate(expression):
            """As much of GitHub's expressions as the action uses."""
            if " && " in expression:
                return all(map(evaluate, expression.split(" && ")))
            if comparison := re.fullmatch(r"(\S+) ([!=])= '(\w+)'", expression):
                return (known[comparison[1]].lower() == comparison[3].lower()) == (comparison[2] == "=")
            if expression.startswith("hashFiles("):
                files = [file for name in re.findall("'(.+?)'", expression) for file in self.box.project.glob(name)]
                return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
            return next(filter(None, (str(known.get(term, "")) for term in expression.split(" || "))), "")

        def value_of(text):
            return re.sub(r"\$\{\{ (.*?) }}", lambda found: evaluate(found[1]), text)

        for step in action["runs"]["steps"]:
            if not evaluate(step["if"]):
                continue
            if "uses" in step:
                outputs = self._cache(step["uses"], {name: value_of(text) for name, text in step["with"].items()})
            else:
                if step["shell"] == "bash":
                    words = ("bash", "--noprofile", "--norc", "-eo", "pipefail", self._script("step.sh", step["run"]))
                else:
                    text = f"$ErrorActionPreference = 'stop'\n{step['run']}\nexit $LASTEXITCODE"
                    words = powershell(f". '{self._script('step.ps1', text)}'")
                env = {name: value_of(value) for name, value in step["env"].items()}
                self.step(*words, status=status, env={**env, "GITHUB_ACTION_PATH": self.action_path})
                outputs = self.outputs
            known.update({f"steps.{step['id']}.outputs.{name}": value for name, value in outputs.items()})
        return {name: value_of(output["value"]) for name, output in action["outputs"].items()}

    def _cache(self, action, inputs):
        """actions/cache as its README has it: archives made with tar, of which the newest with a prefix is restored."""
        key, path = inputs["key"], Path(inputs["path"])
        assert "," not in key and 0 < len(key) <= 512
        if action.startswith("actions/cache/save@"):
            archive = self.caches.setdefault(key, self.box.directory / f"cache-{len(self.caches)}.tar")
            self.box.run("tar", "--posix", "-cf", archive, "-C", path.parent, path.name)
            return {}
        assert action.startswith("actions/cache/restore@")
        for archive in [file for name, file in self.caches.items() if name.startswith(inputs["restore-keys"])][-1:]:
            self.box.run("tar", "-xf", archive, "-C", path.parent)
        return {"cache-primary-key": key}

    def _script(self, name, text):
        return self.box.write(self.box.directory / name, text.encode())


def read_action():
    return yaml.safe_load((REPOSITORY / "action.yml").read_text())


def environment_after(box, *words, env=None):
    """What a program gets that `words` starts, where they end in `env -0`. No newline is translated."""
    variables = {name: str(value) for name, value in {**box.env, **(env or {})}.items()}
    done = subprocess.run(words, cwd=box.project, env=variables, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    return dict(entry.split("=", 1) for entry in done.stdout.decode(errors="surrogateescape").split("\0")[:-1])
