#include "report/sarif.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

/* Past the end of any line, which SARIF takes as that end. */
#define LAST_COLUMN 1000
#define RANK_DIGITS 8

static json_t *text_object(const char *text)
{
    return json_pack("{ss}", "text", text);
}

static json_t *rule_object(const SarifRule *rule)
{
    json_t *object = json_object();
    json_object_set_new(object, "id", json_string(rule->id));
    json_object_set_new(object, "shortDescription", text_object(rule->title));
    json_object_set_new(object, "fullDescription", text_object(rule->description));
    json_object_set_new(object, "help", text_object(rule->help));
    json_object_set_new(object, "defaultConfiguration", json_pack("{ss}", "level", rule->level));
    return object;
}

GString *sarif_begin(const SarifRule *rules, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, rule_object(&rules[i]));

    json_t *driver =
        json_pack("{ss ss so}", "name", "greenfuzz", "version", GREENFUZZ_VERSION, "rules", list);
    g_autoptr(json_t) tool = json_pack("{so}", "driver", driver);
    g_autofree char *text = json_dumps(tool, 0);

    GString *out = g_string_new("{\"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\", "
                                "\"version\": \"2.1.0\", ");
    g_string_append_printf(out, "\"runs\": [{\"tool\": %s,\n\"results\": [", text);
    return out;
}

static json_t *artifact_of(const SarifResult *result)
{
    const char *file = *result->file ? result->file : "unknown";
    g_autofree char *escaped = g_uri_escape_string(file, "/", false);

    if (*escaped == '/')
        return json_pack("{ss+}", "uri", "file://", escaped);
    return json_pack("{ss ss}", "uri", escaped, "uriBaseId", "%SRCROOT%");
}

static json_t *region_of(const SarifResult *result)
{
    int line = (int)CLAMP(result->line, 1, G_MAXINT);
    int end_line = MAX(line, (int)result->end_line);
    return json_pack("{si si si si}", "startLine", line, "startColumn", 1, "endLine", end_line,
                     "endColumn", LAST_COLUMN);
}

static json_t *location_of(const SarifResult *result)
{
    json_t *physical =
        json_pack("{so so}", "artifactLocation", artifact_of(result), "region", region_of(result));
    json_t *logical =
        json_pack("{so ss}", "name", json_from_text(result->function), "kind", "function");
    return json_pack("{so s[o]}", "physicalLocation", physical, "logicalLocations", logical);
}

/* GitHub follows a finding from one commit to the next by this. */
static json_t *fingerprints_of(const SarifResult *result)
{
    g_autofree char *digest = text_digest(result->identity, strlen(result->identity));
    return json_pack("{ss+}", "primaryLocationLineHash", digest, ":1");
}

void sarif_add(GString *out, const SarifRule *rule, const SarifResult *result)
{
    g_autoptr(json_t) entry = json_pack("{ss ss}", "ruleId", rule->id, "level", rule->level);
    if (!isnan(result->rank))
        json_object_set_new(entry, "rank", json_real(result->rank));

    /* A single brace would open a placeholder. */
    g_autoptr(GString) message = g_string_new(result->message);
    g_string_replace(message, "{", "{{", 0);
    g_string_replace(message, "}", "}}", 0);
    json_object_set_new(entry, "message", json_pack("{so}", "text", json_from_text(message->str)));
    json_object_set_new(entry, "locations", json_pack("[o]", location_of(result)));
    json_object_set_new(entry, "partialFingerprints", fingerprints_of(result));

    g_autofree char *text = json_dumps(entry, JSON_REAL_PRECISION(RANK_DIGITS));
    bool is_first = out->str[out->len - 1] == '[';
    g_string_append_printf(out, "%s\n%s", is_first ? "" : ",", text);
}

GString *sarif_finish(GString *out)
{
    return g_string_append(out, "]}]}\n");
}
