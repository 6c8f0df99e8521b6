#include "probe/daemon/routes.h"

#include "probe/daemon/queries.h"
#include "probe/report/formats.h"
#include "toolchains/base/lists.h"

namespace kitprobe {
namespace {

const std::string json_type = "application/json";

// Anyone may ask, but only a client that is let in learns more than the finding's code.
HttpResponse readiness(const Snapshot& snapshot, bool is_let_in) {
  const bool is_ready = snapshot.state().is_ready;
  const Finding* cause = first_error(snapshot.report.findings);
  const std::string brief = cause == nullptr ? "ready" : "not ready: " + std::string(name_of(cause->code));
  return respond_in_words(is_ready ? 200 : 503, is_let_in ? as_status_line(snapshot.report) : brief);
}

HttpResponse about_kits(const Routes& routes, const HttpRequest& request) {
  const Snapshot& snapshot = *routes.snapshot;
  if (request.path == "/v1/report" && request.parameters.empty())
    return {200, json_type, {routes.snapshot, &snapshot.json}};

  const Report report = report_for(routes.host, snapshot, parse_query(routes.host, request.parameters));
  if (request.path == "/v1/report") return respond(200, json_type, as_json(report));
  const KitReport* entry = report.kits.empty() ? nullptr : &report.kits.front();
  if (entry == nullptr || !entry->kit || entry->verdict == Verdict::rejected || entry->verdict == Verdict::failed) {
    return respond(report.inventory ? 409 : 503, json_type, as_json(report));
  }
  return respond(200, json_type,
                 request.path == "/v1/env" ? environment_json(*entry, *entry->kit)
                                           : presets_json(routes.host, snapshot, *entry, *entry->kit));
}

HttpResponse get(const Routes& routes, const HttpRequest& request) {
  const Report& report = routes.snapshot->report;
  if (request.path == "/metrics") return respond(200, "text/plain; version=0.0.4; charset=utf-8", as_metrics(report));
  if (request.path == "/") return respond(200, "text/html; charset=utf-8", as_html(report));
  HttpResponse response;
  Run failed;
  if (run_catching_errors(failed, [&] { response = about_kits(routes, request); })) return response;
  const Report fault = report_of("serve", failed);
  return respond(fault.exit == Exit::usage ? 400 : 500, json_type, as_json(fault));
}

}  // namespace

bool is_answered_at_once(const HttpRequest& request) {
  return !request.path.starts_with("/v1/") || (request.path == "/v1/report" && request.parameters.empty());
}

HttpResponse Routes::answer(const HttpRequest& request) const {
  const auto refusal = access.refusal(request);
  const bool is_probe = request.path == "/healthz" || request.path == "/readyz";
  if (refusal && !is_probe) return *refusal;
  if (!is_probe &&
      !has(std::array{"/", "/metrics", "/v1/report", "/v1/presets", "/v1/env", "/v1/validate"}, request.path)) {
    return respond_in_words(404, "There is no such route.");
  }

  const bool is_action = request.path == "/v1/validate";
  if (is_action ? request.method != "POST" : request.method != "GET" && request.method != "HEAD") {
    HttpResponse response = respond_in_words(405, "This route does not take that method.");
    response.headers = {{"Allow", is_action ? "POST" : "GET, HEAD"}};
    return response;
  }
  if (is_probe) return request.path == "/healthz" ? respond_in_words(200, "alive") : readiness(*snapshot, !refusal);
  if (!is_action) return get(*this, request);
  if (!request.parameters.empty())
    return respond_in_words(400, "The daemon proves its own requirements, and takes none from a request.");
  request_proof();
  return respond(202, json_type, "{\"proving\": true}\n");
}

}  // namespace kitprobe
