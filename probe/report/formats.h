// The output formats of a report, and the pages about findings.
#pragma once

#include <string>

#include "probe/report/report.h"
#include "toolchains/base/finding.h"

namespace kitprobe {

// docs/report.schema.json describes it.
std::string as_json(const Report& report);

struct TextStyle {
  bool color = false;
  bool verbose = false;
  bool quiet = false;  // errors only
};

std::string as_text(const Report& report, const TextStyle& style);

std::string as_html(const Report& report);

// For CI systems.
std::string as_junit(const Report& report);
std::string as_markdown(const Report& report);
std::string as_github_annotations(const Report& report);
std::string as_github_outputs(const Report& report);
std::string as_azure_issues(const Report& report);

// For the daemon's report only.
std::string as_status_line(const Report& report);
std::string as_metrics(const Report& report);  // for Prometheus
// For Node Feature Discovery.
std::string as_labels(const Report& report, std::chrono::system_clock::time_point expiry);

// What `explain` prints for a code.
std::string page_of(Code code);

// docs/findings.md
std::string page_of_all_findings();

}  // namespace kitprobe
