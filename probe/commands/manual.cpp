// `manual`, which generates the man page and the reference pages of docs/.

#include "presets/json.h"
#include "probe/commands/descriptions.h"
#include "probe/commands/help.h"
#include "probe/commands/schema_files.h"
#include "probe/report/formats.h"
#include "probe/report/lines.h"
#include "probe/report/metric_table.h"
#include "toolchains/base/format.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

// The few things that a page is made of, in one markup language.
struct Markup {
  std::string (*heading)(std::string_view text, bool is_section);
  std::string (*paragraph)(std::string_view text);
  std::string (*entry)(std::string_view term, std::string_view text);
  std::string (*code)(std::string_view text);
};

// \& keeps roff from reading a line that starts with a dot as a request.
std::string roff_escaped(std::string_view text) {
  return "\\&" + replace_each(std::string(text),
                              {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"\n", "\n\\&"}});
}

constexpr Markup roff{[](std::string_view text, bool is_section) {
                        return is_section ? fmt::format(".SH {}\n", uppercase(text))
                                          : fmt::format(".SS {}\n", roff_escaped(text));
                      },
                      [](std::string_view text) { return fmt::format(".PP\n{}\n", roff_escaped(text)); },
                      [](std::string_view term, std::string_view text) {
                        return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff_escaped(term), roff_escaped(text));
                      },
                      [](std::string_view text) { return fmt::format(".PP\n.EX\n{}\n.EE\n", roff_escaped(text)); }};

constexpr Markup markdown{
    [](std::string_view text, bool is_section) { return fmt::format("\n{} {}\n", is_section ? "##" : "###", text); },
    [](std::string_view text) { return fmt::format("\n{}\n", text); },
    [](std::string_view term, std::string_view text) { return fmt::format("- `{}`: {}\n", term, text); },
    [](std::string_view text) { return fmt::format("\n```sh\n{}\n```\n", text); }};

// Starts with a space, unless it is empty.
std::string description_of(const std::string& subject) {
  const auto all = command_descriptions();
  const auto found = std::ranges::find(all, subject, &Description::subject);
  return found == all.end() ? "" : fmt::format(" {}", found->text);
}

std::string flag_entries(const Markup& markup, const std::string& command, const Flags& flags) {
  std::string text;
  for (const Flag& flag : flags) {
    const std::string own = description_of(command + " " + flag.name);
    text += markup.entry(spelling_of(flag), flag.help + "." + (own.empty() ? description_of(flag.name) : own) +
                                                (flag.repeats ? " Can be repeated." : ""));
  }
  return text;
}

std::string command_section(const Markup& markup, const CommandSpec& command) {
  std::string text = markup.heading("kitprobe " + command.name, false) + markup.code(usage_of(command)) +
                     markup.paragraph(command.summary + "." + description_of(command.name));
  if (!command.operand.name.empty()) text += flag_entries(markup, command.name, {command.operand});
  for (const auto& [topic, flags] : flags_by_topic(command.flags)) {
    text += topic == requirements_topic
                ? markup.paragraph("It also takes the flags under Requirements.")
                : markup.paragraph(fmt::format("{}:", topic)) + flag_entries(markup, command.name, flags);
  }
  return text + markup.paragraph("Examples:") + markup.code(command.examples);
}

std::string described_list(const Markup& markup, std::string_view heading, std::span<const Description> rows) {
  std::string text = markup.heading(heading, true);
  for (const auto& [term, meaning] : rows)
    text += term.empty() ? markup.paragraph(meaning) : markup.entry(term, meaning);
  return text;
}

std::string commands_text(const Markup& markup) {
  std::string text;
  for (const auto& [use, commands] : commands_by_use()) {
    text += markup.heading(use, true);
    for (const CommandSpec& command : commands) text += command_section(markup, command);
  }
  text += markup.heading(requirements_topic, true) + markup.paragraph(trim(description_of("requirements"))) +
          flag_entries(markup, "", with_requirement_flags({}));
  text += markup.heading("Flags of every command", true) + flag_entries(markup, "", common_flags());
  return text + described_list(markup, "Exit statuses", exit_status_descriptions()) +
         described_list(markup, "Environment variables", variable_descriptions());
}

std::string man_page() {
  return fmt::format(
      ".TH KITPROBE 1 \"\" \"kitprobe {}\"\n.SH NAME\nkitprobe \\- find, write and prove CUDA C++ toolchains\n"
      ".SH SYNOPSIS\n\\fBkitprobe\\fR [\\fICOMMAND\\fR] [\\fIFLAGS\\fR]\n.SH DESCRIPTION\n{}\n{}",
      KITPROBE_VERSION, roff_escaped(program_summary), commands_text(roff));
}

std::string page_head(std::string_view title, std::string_view page, std::string_view source, std::string_view intro) {
  return fmt::format("# {}\n\n<!-- Generated by `kitprobe manual {}`. Edit {}, and run `./dev docs`. -->\n\n{}\n",
                     title, page, source, intro);
}

std::string commands_page() {
  return page_head("Commands and flags", "commands", "probe/commands",
                   "[Concepts](concepts.md) defines the terms. Results go to standard output, and progress to standard "
                   "error.") +
         commands_text(markdown);
}

// One line for each key of an object in a JSON schema, with those of nested objects indented below it.
std::string key_entries(const Json& schema, const Json& object, const std::string& indent) {
  const auto resolved = [&](const Json& node) -> const Json& {
    const std::string reference = text_member(node, "$ref");
    return reference.empty() ? node : schema.at(Json::json_pointer(reference.substr(1)));
  };
  std::string text;
  for (const auto& [key, node] : member(object, "properties").items()) {
    const Json& entry = node.contains("description") ? node : resolved(node);
    const Json& values = member(entry, entry.contains("enum") ? "enum" : "examples");
    Strings shown;
    for (const Json& value : values) shown.push_back("`" + value.dump() + "`");
    text +=
        indent +
        markdown.entry(key, text_member(entry, "description") +
                                (shown.empty() ? ""
                                               : fmt::format(" {}: {}.", entry.contains("enum") ? "One of" : "Examples",
                                                             join(shown, ", "))));
    // The entries of `kits` repeat the top level's keys.
    const Json& nested = entry.contains("anyOf") && key != "kits" ? resolved(entry.at("anyOf").back()) : entry;
    text += key_entries(schema, nested, indent + "  ");
  }
  return text;
}

std::string config_page() {
  const Json schema = Json::parse(schema_files().front().text);
  return page_head("kitprobe.json", "config", "docs/kitprobe.schema.json", text_member(schema, "description")) +
         "\nA key means the same as [the flag](commands.md#requirements) of that name. Editors can use "
         "[the schema](kitprobe.schema.json).\n\n" +
         key_entries(schema, schema, "");
}

std::string metrics_page() {
  std::string page =
      page_head("Metrics", "metrics", "probe/report/metric_table.h",
                "[The daemon](daemon.md) serves these at `/metrics`. A metric that ends in `_info` is always 1.");
  page += "\n| metric | labels | meaning |\n|---|---|---|\n";
  for (const Metric& metric : metric_table)
    page += fmt::format("| `kitprobe_{}` | {} | {} |\n", metric.name,
                        replace_all(std::string(metric.labels), " ", ", "), metric.help);
  return page;
}

using Page = std::pair<std::string_view, std::string (*)()>;
constexpr std::array<Page, 5> pages{{{"man", man_page},
                                     {"commands", commands_page},
                                     {"config", config_page},
                                     {"findings", page_of_all_findings},
                                     {"metrics", metrics_page}}};

Strings page_names() {
  return map_to(pages, [](const Page& page) { return std::string(page.first); });
}

void print_page(const Context&, const Arguments& arguments, Run& run) {
  const std::string name = lowercase(trim(arguments.last("PAGE").value_or("man")));
  const Page* page = first_where(pages, [&](const Page& one) { return one.first == name; });
  if (page == nullptr)
    throw Stop({Code::usage, fmt::format("There is no page \"{}\".", name), "",
                fmt::format("Write one of: {}.", join(page_names(), ", "))});
  run.details = PageDetails{page->second()};
}

}  // namespace

CommandSpec manual_command() {
  return {.name = "manual",
          .use = Use::help,
          .summary = "Print the man page, or a reference page",
          .examples = "kitprobe manual | man -l -\nkitprobe manual config",
          .run = print_page,
          .operand = {.name = "PAGE",
                      .help = "man (default), or as Markdown: commands, config, findings or metrics",
                      .choices = page_names()}};
}

}  // namespace kitprobe
