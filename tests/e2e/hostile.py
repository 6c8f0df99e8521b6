"""Values that some shell or CI system would take for code."""

ONE_LINE = {
    "QUOTES": "it's \"so\" `true` \"",
    "ODD_QUOTE": 'a"b & echo c > touched | d ^ (e) <f',
    "PERCENT": "%PATH% 100% %% %1 %0A %25 %AZP25 !PATH!",
    "BACKSLASH": "\\n \\' \\\\ C:\\a b\\",
    "OPERATORS": "a;b && c || d > touched # e ] {f,g} * ~ ^",
    "EQUALS": "=ls",
    "LISTED": "a:=ls:~/b",
    "DASH": "-e",
    "HEREDOC": "x<<EOF",
    "WIDE": "für 你 😀 ‘a’ “b”",
    "COMMAND": "::error::a ##[error]b ##vso[task.complete]c",
}
DOLLARS = {"DOLLAR": "$HOME ${HOME} $env:HOME $$ $"}
SUBSTITUTION = {"SUBSTITUTION": "$(touch touched)"}
SPACES = {"SPACES": "  a \t b "}
LINES = {"MANY_LINES": "\na\n\nEOF\nOTHER=1\n'\n::error::b\n"}
CONTROLS = {"CONTROLS": "a\r\nb\x01\x1a\x1b[0m\x7f"}
EMPTY = {"EMPTY": ""}

ALL = ONE_LINE | DOLLARS | SUBSTITUTION | SPACES | LINES | CONTROLS | EMPTY


def all_but(*groups):
    return {name: value for name, value in ALL.items() if not any(name in group for group in groups)}
