#include "probe/report/export_formats.h"

#include <boost/beast/zlib/deflate_stream.hpp>

#include "presets/json.h"
#include "probe/report/lines.h"
#include "toolchains/base/digest.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"
#include "toolchains/base/text.h"

namespace kitprobe {
namespace {

constexpr std::array<std::string_view, 8> format_names{"sh",     "fish",   "powershell", "cmd",
                                                       "github", "gitlab", "azure",      "json"};

bool contains_any_of(std::string_view text, std::string_view letters) {
  return text.find_first_of(letters) != std::string_view::npos;
}

bool is_identifier(std::string_view name) {
  const auto fits = [](unsigned char letter) { return letter == '_' || (letter < 0x80 && std::isalnum(letter) != 0); };
  return !name.empty() && !contains_any_of(name.substr(0, 1), "0123456789") && std::ranges::all_of(name, fits);
}

struct Limit {
  std::vector<ExportFormat> formats;
  bool (*is_hit)(const Export&);
  std::string_view reason;
};

const std::vector<Limit>& limits() {
  using enum ExportFormat;
  using E = const Export&;
  static const std::vector<Limit> table{
      {{sh, fish, powershell, cmd, github, gitlab, azure},
       [](E e) { return !is_identifier(e.name); },
       "its name has more than letters, digits and _"},
      {{sh, fish},
       [](E e) { return native_syntax == Syntax::windows && e.name == "PATH"; },
       "such a shell spells Windows' directories in its own way"},
      {{powershell, cmd, github, gitlab, azure, json},
       [](E e) { return valid_utf8(e.value) != e.value; },
       "it is not UTF-8"},

      {{powershell, cmd}, [](E e) { return e.value.empty() && !e.may_be_unset; }, "an empty value unsets it there"},
      {{cmd, gitlab}, [](E e) { return contains_any_of(e.value, "\r\n"); }, "it holds a line break"},
      {{cmd}, [](E e) { return contains(e.value, "\x1a"); }, "it holds Ctrl-Z, which ends a batch file"},
      {{github}, [](E e) { return contains(e.value, "\r"); }, "it holds a carriage return, which Windows runners drop"},
      {{github},
       [](E e) {
         const std::string name = uppercase(e.name);
         return name == "NODE_OPTIONS" || name.starts_with("GITHUB_") || name.starts_with("RUNNER_");
       },
       "the runner keeps that name for itself"},
      {{gitlab}, [](E e) { return trim(e.value) != e.value; }, "GitLab trims the spaces at its ends"},
      {{gitlab}, [](E e) { return contains(e.value, "$"); }, "GitLab would expand its $"},
      {{azure}, [](E e) { return contains(e.value, "$("); }, "Azure would expand its $( )"},
      {{azure}, [](E e) { return uppercase(e.name) != e.name; }, "Azure would put its name in upper case"},
  };
  return table;
}

[[noreturn]] void refuse(ExportFormat format, std::string_view what, std::string_view reason) {
  throw Stop({Code::value_unsupported,
              fmt::format("The format {} cannot carry {}.", format_names.at(static_cast<std::size_t>(format)), what),
              std::string(reason), "Use another `--format`, or `kitprobe exec`."});
}

// Always in quotes, since zsh takes a bare =word for a program's path.
std::string for_sh(const Export& one) {
  return fmt::format("export {}='{}'\n", one.name, replace_all(one.value, "'", R"('\'')"));
}

std::string for_fish(const Export& one) {
  return fmt::format("set -gx {} '{}'\n", one.name, replace_each(one.value, {{"\\", "\\\\"}, {"'", "\\'"}}));
}

// One line of ASCII, so that neither the console's code page nor a pipe to Invoke-Expression can change it.
std::string for_powershell(const Export& one) {
  std::string text;
  for (const char16_t unit : to_utf16(one.value)) {
    const auto letter = static_cast<char>(unit);
    if (unit < ' ' || unit > '~') {
      text += fmt::format("$([char]{:#x})", static_cast<unsigned>(unit));
    } else {
      text.append(contains("`\"$", {&letter, 1}) ? "`" : "").push_back(letter);
    }
  }
  return fmt::format("$env:{} = \"{}\"\n", one.name, text);
}

// A line of a batch file. Each quote in the value toggles whether cmd interprets special characters.
std::string for_cmd(const Export& one) {
  constexpr std::size_t longest_line = 8191;
  std::string text;
  bool is_quoted = true;
  for (const char letter : one.value) {
    if (letter == '"') is_quoted = !is_quoted;
    if (letter == '%') text += '%';
    if (!is_quoted && contains("^&|<>()", {&letter, 1})) text += '^';
    text += letter;
  }
  std::string line = fmt::format("@set \"{}={}\"\r\n", one.name, text);
  if (line.size() > longest_line) refuse(ExportFormat::cmd, one.name, "it is longer than a line of cmd");
  return line;
}

// cmd reads a batch file in the console's code page, so switch it to UTF-8 and restore it afterwards. Without a console
// that fails, which shows as the euro sign being longer than one character.
std::string in_utf8_code_page(const std::string& lines) {
  return "@for /f \"tokens=2 delims=:.\" %%p in ('chcp') do @set KITPROBE_PAGE=%%p\r\n"
         "@chcp 65001 >nul\r\n"
         "@set \"KITPROBE_SIGN=€\"\r\n"
         "@if not \"%KITPROBE_SIGN:~1%\"==\"\" echo This cmd cannot read UTF-8. Use kitprobe exec. 1>&2\r\n"
         "@if not \"%KITPROBE_SIGN:~1%\"==\"\" exit /b 2\r\n" +
         lines + "@chcp %KITPROBE_PAGE% >nul\r\n@set KITPROBE_PAGE=\r\n@set KITPROBE_SIGN=\r\n";
}

std::string for_gitlab(const Export& one) {
  return fmt::format("{}={}\n", one.name, one.value);
}

// GitLab's limit is on the file that its runner uploads.
std::size_t gzipped_size(std::string_view text) {
  namespace zlib = boost::beast::zlib;
  constexpr std::size_t header_allowance = 300;  // it holds the file's name and path
  std::string packed(zlib::deflate_upper_bound(text.size()), '\0');
  zlib::z_params stream{
      .next_in = text.data(), .avail_in = text.size(), .next_out = packed.data(), .avail_out = packed.size()};
  boost::beast::error_code ended;
  zlib::deflate_stream().write(stream, zlib::Flush::finish, ended);
  return stream.total_out + header_allowance;
}

std::string for_azure(const Export& one) {
  if (one.in_front.empty())
    return fmt::format("##vso[task.setvariable variable={}]{}\n", one.name, azure_escaped(one.value));
  std::string lines;  // the last ends up first
  for (const std::string& dir : one.in_front) lines.insert(0, "##vso[task.prependpath]" + azure_escaped(dir) + "\n");
  return lines;
}

}  // namespace

ExportFormat parse_export_format(std::string_view name) {
  const auto* found = first_where(format_names, [&](std::string_view one) { return one == lowercase(trim(name)); });
  if (found != nullptr) return static_cast<ExportFormat>(found - format_names.data());
  throw Stop({Code::usage, fmt::format("There is no format \"{}\".", name), "",
              "Write sh (for bash and zsh too), fish, powershell, cmd, github, gitlab, azure or json."});
}

ExportFormat usual_export_format(const Environment& environment) {
  const auto is_true = [&](const char* name) { return lowercase(environment.get(name)) == "true"; };
  if (is_true("GITHUB_ACTIONS")) return ExportFormat::github;
  if (is_true("GITLAB_CI")) return ExportFormat::gitlab;
  if (is_true("TF_BUILD")) return ExportFormat::azure;
  return usual_shell(environment);
}

ExportFormat usual_shell(const Environment& environment) {
  if (environment.get("SHELL").ends_with("fish")) return ExportFormat::fish;
  if (environment.syntax() == Syntax::posix) return ExportFormat::sh;
  return environment.find("PROMPT") ? ExportFormat::cmd : ExportFormat::powershell;
}

std::string render(Exports exports, ExportFormat format) {
  constexpr std::size_t most_in_dotenv = 20;
  if (format == ExportFormat::gitlab && exports.size() > most_in_dotenv)
    std::erase_if(exports, std::mem_fn(&Export::is_dispensable));
  for (const Limit& limit : limits()) {
    const Export* hit = has(limit.formats, format) ? first_where(exports, limit.is_hit) : nullptr;
    if (hit != nullptr) refuse(format, hit->name, limit.reason);
  }
  if (format == ExportFormat::json) {
    Json values = Json::object();
    for (const Export& one : exports) values[one.name] = one.value;
    return replace_all(indented_text(values), "##", R"(\u0023\u0023)") + "\n";  // so that CI sees no logging command
  }
  constexpr std::array spellings{for_sh, for_fish, for_powershell, for_cmd, github_entry, for_gitlab, for_azure};
  const std::string text = join(map_to(exports, spellings.at(static_cast<std::size_t>(format))), "");
  if (format == ExportFormat::gitlab && (exports.size() > most_in_dotenv || gzipped_size(text) >= 5120)) {
    refuse(format, fmt::format("{} variables in {} bytes", exports.size(), text.size()),
           "a dotenv report holds 20, in under 5,120 bytes once it is compressed");
  }
  return format == ExportFormat::cmd && !is_ascii(text) ? in_utf8_code_page(text) : text;
}

std::string github_entry(const Export& one) {
  if (!contains(one.value, "\n")) return fmt::format("{}={}\n", one.name, one.value);
  // The value's digest is a safe delimiter, since no text contains its own digest.
  return fmt::format("{0}<<{1}\n{2}\n{1}\n", one.name, digest({one.value}), one.value);
}

std::string azure_escaped(std::string text) {
  return replace_each(std::move(text), {{"%", "%AZP25"}, {"\r", "%0D"}, {"\n", "%0A"}, {";", "%3B"}, {"]", "%5D"}});
}

}  // namespace kitprobe
