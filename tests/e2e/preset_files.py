"""Random presets files, for comparing kitprobe's reading of them with CMake's. Some are invalid on purpose."""

KINDS = ("configure", "build", "test")
# The kinds share their names, as in real projects. CMake visits presets in the order of their names.
NAMES = ("a", "b", "c", "d", "e", "f")
VARIABLES = ("V1", "V2", "V3", "V4")
OUTER = {"V2": "outer ${sourceDir}", "OUTER": "outer", "SUB": "sub"}

# With the schema that brought each.
MACROS = {
    **dict.fromkeys(("${sourceDir}", "${sourceParentDir}", "${sourceDirName}", "${presetName}", "${generator}"), 1),
    **dict.fromkeys(("${dollar}", "${dollar}{fileDir}", "$penv{V2}", "$penv{UNSET}", "$env{OUTER}"), 1),
    **{"${hostSystemName}": 3, "${fileDir}": 4, "${pathListSep}": 5},
}
PLAIN = ("x", "Linux", "a b", "ü", "/y", "$ ", "$e ", "$envx{V1}", "$${fileDir}", "$<CONFIG>", "{}")
INVALID = ("${unknown}", "${", "$env{}", "${fileDir}", "${pathListSep}")
REGEXES = ("^L", "x$", "[a-c]", "^(a|Li)", "a{2}", "\\d", ".", "")


class PresetFiles:
    """`files` maps a path to its JSON, and `presets` each kind to its presets by name."""

    def __init__(self, random, newest_schema):
        self.random = random
        self.schema = random.choice([*range(1, newest_schema + 1), *[newest_schema] * (newest_schema // 2)])
        self.presets = {kind: {} for kind in KINDS}
        self.files = {}
        self._make_files()
        for kind in KINDS if self.schema > 1 else KINDS[:1]:
            self._add_presets(kind)
        if self._chance(0.08):
            self._break_something()

    def configure_preset_of(self, kind, name):
        preset = self.presets[kind][name]
        inherited = (self.configure_preset_of(kind, parent) for parent in parents_of(preset))
        return preset.get("configurePreset") or next(filter(None, inherited), None)

    def _chance(self, share):
        return self.random.random() < share

    def _make_files(self):
        """Each file includes the one before it, and so may inherit from all before it."""
        choice = self.random.choice
        if self.schema >= 4 and self._chance(0.7):
            if self._chance(0.4):
                self.files["other/base.json"] = {}
            self.files["sub/more.json"] = {"include": ["../other/base.json"]} if self.files else {}
            spellings = {"sub": 4, "./sub": 4, "$penv{SUB}": 7, "${sourceDir}/sub": 9, "${fileDir}/sub": 9}
            directory = choice([text for text, schema in spellings.items() if schema <= self.schema])
            self.files["CMakePresets.json"] = {"include": [f"{directory}/more.json"]}
        else:
            self.files["CMakePresets.json"] = {}
        if self._chance(0.4):
            self.files["CMakeUserPresets.json"] = {}
        for content in self.files.values():
            is_mixed = self.schema > 9 and self._chance(0.3)
            content["version"] = self.random.randint(9, self.schema) if is_mixed else self.schema

    def _add_presets(self, kind):
        names = self.random.sample(NAMES, self.random.randint(*((2, 6) if kind == "configure" else (0, 4))))
        places = sorted(self.random.choices(range(len(self.files)), k=len(names)))
        for name, place in zip(names, places, strict=True):
            content = list(self.files.values())[place]
            preset = {"name": name, **self._common_fields(kind)}
            if kind == "configure":
                preset.update(self._configure_fields(preset))
            else:
                preset.update(self._companion_fields(kind, preset, list(self.files.values())[: place + 1]))
            self.presets[kind][name] = preset
            content.setdefault(f"{kind}Presets", []).append(preset)

    def _common_fields(self, kind):
        earlier = list(self.presets[kind])
        parents = self.random.sample(earlier, min(len(earlier), self.random.choice((0, 1, 1, 2, 3))))
        fields = {"inherits": parents[0] if len(parents) == 1 else parents, "hidden": self._chance(0.15)}
        if self.schema >= 3 and self._chance(0.5):
            fields["condition"] = None if self._chance(0.4) else self._condition()
        names = self.random.sample(VARIABLES, self.random.randint(0, 3))
        fields["environment"] = {name: None if self._chance(0.15) else self._text(name) for name in names}
        return fields

    def _configure_fields(self, preset):
        names = self.random.sample("ABCD", self.random.randint(0, 3))
        fields = {"cacheVariables": {name: self._cache_value() for name in names}}
        if self.schema < 3 or self._chance(0.5):
            fields["generator"] = self.random.choice(("Ninja", "Unix Makefiles"))
        directories = ["out", "${sourceDir}/out/${presetName}", "x/../out-$env{OUTER}"]
        if self.schema >= 4:
            directories += ["${fileDir}/out", "${fileDir}/${presetName}-out"]
        if not parents_of(preset) or self._chance(0.5):
            fields["binaryDir"] = self.random.choice(directories)
        for key in ("toolchainFile", "installDir") if self.schema >= 3 else ():
            if self._chance(0.2):
                fields[key] = self.random.choice(directories + ["$vendor{x}"] * self._chance(0.3)) + f"/{key}"
        return fields

    def _companion_fields(self, kind, preset, reachable):
        fields = {}
        configure = [one["name"] for content in reachable for one in content.get("configurePresets", [])]
        inherits_one = any(self.configure_preset_of(kind, parent) for parent in parents_of(preset))
        if not configure:
            fields["hidden"] = True
        elif not (preset["hidden"] or inherits_one) or self._chance(0.5):
            fields["configurePreset"] = configure[-1] if self._chance(0.7) else self.random.choice(configure)
        if self._chance(0.3):
            fields["inheritConfigureEnvironment"] = self._chance(0.4)
        if self._chance(0.25):
            text = "$vendor{x}" if self._chance(0.5) else self._text()
            of_build = [{"targets": [text]}, {"nativeToolOptions": [text]}]
            of_test = [{"filter": {"include": {"name": text}}}, {"output": {"outputLogFile": text}}]
            fields.update(self.random.choice(of_build if kind == "build" else of_test))
        return fields

    def _cache_value(self):
        value = self.random.choice((self._text(), self._text(), self._text(), True, False, None))
        if value is None or self._chance(0.7):
            return value
        return {"value": value, **self.random.choice(({}, {"type": "STRING"}, {"type": "BOOL"}))}

    def _text(self, of_variable=None):
        return "".join(self._piece(of_variable) for _ in range(self.random.choice((0, 1, 1, 1, 2, 3))))

    def _piece(self, of_variable):
        if self._chance(0.002):
            return self.random.choice(INVALID)
        if self._chance(0.012):
            return "$vendor{x}"
        if self._chance(0.2):
            # A variable mostly names earlier ones, so that few files have a circle.
            earlier = [name for name in VARIABLES if name < (of_variable or "W") or self._chance(0.02)]
            return f"$env{{{self.random.choice(earlier or ['UNSET'])}}}"
        if self.schema >= 4 and self._chance(0.2):
            return "${fileDir}"
        return self.random.choice([*PLAIN, *(text for text, schema in MACROS.items() if schema <= self.schema)])

    def _condition(self, depth=2):
        choice = self.random.choice
        kind = choice(("bool", "const", "equals", "inList", "matches", *("not", "anyOf", "allOf") * (depth > 0)))
        if kind == "bool":
            return self._chance(0.6)
        if kind == "const":
            return {"type": kind, "value": self._chance(0.6)}
        if kind == "not":
            return {"type": kind, "condition": self._condition(depth - 1)}
        if kind in ("anyOf", "allOf"):
            return {"type": kind, "conditions": [self._condition(depth - 1) for _ in range(choice((0, 1, 2, 3)))]}
        text = self._text()
        fields = {
            "equals": {"lhs": text, "rhs": choice((text, self._text()))},
            "inList": {"string": text, "list": self.random.sample([text, self._text(), "a"], choice((0, 1, 2)))},
            "matches": {"string": text, "regex": choice(REGEXES)},
        }
        return {"type": choice((kind, "not" + kind[0].upper() + kind[1:])), **fields[kind]}

    def _break_something(self):
        content = self.random.choice(list(self.files.values()))
        preset = self.random.choice([one for kind in KINDS for one in self.presets[kind].values()])
        place, fields = self.random.choice(
            [
                (content, {"version": 99}),
                (content, {"version": 1}),
                (content, {"include": ["gone.json"]}),
                (content, {"unknown": 1}),
                (content, {"cmakeMinimumRequired": {"major": 3, "minor": 24}}),
                (preset, {"name": self.random.choice(NAMES), "unknown": 1}),
                (preset, {"inherits": "gone"}),
                (preset, {"inherits": preset["name"]}),
                (preset, {"environment": {"": "x"}}),
                (preset, {"environment": {"V1": "$env{V2}", "V2": "$env{V1}"}}),
                (preset, {"condition": {"type": "not", "condition": None}}),
                (preset, {"condition": {"type": "matches", "string": "a", "regex": "("}}),
            ]
        )
        place.update(fields)


def parents_of(preset):
    return [preset["inherits"]] if isinstance(preset["inherits"], str) else preset["inherits"]
