#include "report/sarif.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

/* Past the end of any line, which SARIF takes as that end. */
#define LAST_COLUMN 1000

GString *sarif_begin(const SarifRule *rule)
{
    g_autoptr(json_t) tool =
        json_pack("{s{ss ss s[{ss s{ss} s{ss} s{ss} s{ss}}]}}", "driver", "name", "greenfuzz",
                  "version", GREENFUZZ_VERSION, "rules", "id", rule->id, "shortDescription", "text",
                  rule->title, "fullDescription", "text", rule->description, "help", "text",
                  rule->help, "defaultConfiguration", "level", rule->level);
    g_autofree char *text = json_dumps(tool, 0);

    GString *out = g_string_new("{\"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\", "
                                "\"version\": \"2.1.0\", ");
    g_string_append_printf(out, "\"runs\": [{\"tool\": %s,\n\"results\": [", text);
    return out;
}

static json_t *location_of(const SarifResult *result)
{
    g_autofree char *escaped =
        g_uri_escape_string(*result->file ? result->file : "unknown", "/", false);
    bool is_absolute = *escaped == '/';
    int line = (int)CLAMP(result->line, 1, G_MAXINT);

    return json_pack("{s{s{ss+ ss*} s{si si si si}} s[{so ss}]}", "physicalLocation",
                     "artifactLocation", "uri", is_absolute ? "file://" : "", escaped, "uriBaseId",
                     is_absolute ? NULL : "%SRCROOT%", "region", "startLine", line, "startColumn",
                     1, "endLine", MAX(line, (int)result->end_line), "endColumn", LAST_COLUMN,
                     "logicalLocations", "name", json_from_text(result->function), "kind",
                     "function");
}

void sarif_add(GString *out, const SarifRule *rule, const SarifResult *result)
{
    g_autofree char *digest = text_digest(result->identity, strlen(result->identity));
    g_autoptr(json_t) entry =
        json_pack("{ss ss so* s{so} s[o] s{ss+}}", "ruleId", rule->id, "level", rule->level, "rank",
                  isnan(result->rank) ? NULL : json_real(result->rank), "message", "text",
                  json_from_text(result->message), "locations", location_of(result),
                  "partialFingerprints", "primaryLocationLineHash", digest, ":1");

    g_autofree char *text = json_dumps(entry, JSON_REAL_PRECISION(8));
    g_string_append_printf(out, "%s\n%s", out->str[out->len - 1] == '[' ? "" : ",", text);
}

GString *sarif_finish(GString *out)
{
    return g_string_append(out, "]}]}\n");
}
