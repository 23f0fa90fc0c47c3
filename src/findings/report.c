#include "findings/report.h"

#include "base/input.h"
#include "base/text.h"
#include "findings/readers.h"

#include <string.h>

Report *report_new(const char *name)
{
    Report *report = g_new(Report, 1);
    *report = (Report){.name = g_strdup(name),
                       .tools = strings_new(),
                       .findings = g_array_new(false, false, sizeof(Finding)),
                       .failures = g_array_new(false, false, sizeof(Finding)),
                       .scanned = strings_new(),
                       .strings = g_string_chunk_new(4096)};
    return report;
}

void report_free(Report *report)
{
    if (!report)
        return;
    g_free(report->name);
    g_ptr_array_unref(report->tools);
    g_array_unref(report->findings);
    g_array_unref(report->failures);
    g_ptr_array_unref(report->scanned);
    g_string_chunk_free(report->strings);
    g_free(report);
}

const char *report_add_tool(Report *report, const char *spelled)
{
    g_autofree char *name =
        g_strcanon(g_ascii_strdown(spelled, -1), G_CSET_a_2_z G_CSET_DIGITS, '_');
    g_autofree char *first_word = g_strndup(name, strcspn(name, "_"));
    const char *tool =
        g_str_has_prefix(name, "gnu_c") ? "gcc"
        : text_in(first_word, "codeql semgrep infer codechecker cppcheck flawfinder clang gcc")
            ? first_word
        : *name ? name
                : "unnamed";
    if (strings_find(report->tools, tool) < 0)
        strings_add(report->tools, tool);
    return g_string_chunk_insert_const(report->strings, tool);
}

Finding *report_add(Report *report, const char *tool, const char *file, double line,
                    const char *rule)
{
    if (!*file || !(line >= 1 && line <= G_MAXINT32)) {
        report->without_position++;
        return NULL;
    }
    Finding finding = {g_string_chunk_insert_const(report->strings, tool),
                       g_string_chunk_insert_const(report->strings, file),
                       g_string_chunk_insert_const(report->strings, rule), NULL, (guint32)line};
    g_array_append_val(report->findings, finding);
    return &g_array_index(report->findings, Finding, report->findings->len - 1);
}

void report_add_failure(Report *report, const char *tool, const char *file)
{
    Finding failure = {.tool = g_string_chunk_insert_const(report->strings, tool),
                       .file = g_string_chunk_insert_const(report->strings, file)};
    if (*file)
        g_array_append_val(report->failures, failure);
}

static bool unknown_format(const Report *report, const char *what, GError **error)
{
    error_set(error, REPORT_UNKNOWN_FORMAT, "%s: %s", report->name, what);
    return false;
}

static bool read_json_array(Report *report, JsonSpan document, GError **error)
{
    JsonSpan first = {0}, member;
    if (!span_next(document, &first))
        return true;
    if (span_member(first, "bug_type", &member))
        return infer_read(report, document, error);
    if (span_member(first, "directory", &member))
        return unknown_format(
            report, "this is a compilation database, not a report; pass it with -p", error);
    if (span_member(first, "locations", &member))
        return fail(error, "%s: GCC's old JSON is not read; use -fdiagnostics-format=sarif-file",
                    report->name);
    if (span_member(first, "checkedFile", &member) || span_member(first, "check_name", &member))
        return fail(error,
                    "%s: this CodeChecker layout is not read; use CodeChecker parse --export json, "
                    "of release 6.18 or later",
                    report->name);
    return unknown_format(
        report, "this JSON is no report of a known analyzer; ask the tool for SARIF", error);
}

static bool read_json(Report *report, JsonSpan document, GError **error)
{
    JsonSpan member;
    if (span_is_array(document))
        return read_json_array(report, document, error);
    if (span_member(document, "runs", &member))
        return sarif_read(report, document, error);
    if (span_member(document, "reports", &member))
        return codechecker_read(report, document, error);
    if (span_member(document, "results", &member) && span_member(document, "errors", &member))
        return semgrep_read(report, document, error);
    return unknown_format(
        report, "this JSON is no report of a known analyzer; ask the tool for SARIF", error);
}

typedef struct {
    const char *name;
    GError *error;
} XmlFault;

static void note_xml_fault(void *data, xmlError *cause)
{
    XmlFault *fault = data;
    if (cause->level >= XML_ERR_ERROR && !fault->error)
        error_set(&fault->error, GREENFUZZ_ERROR, "%s:%d: malformed XML: %.*s", fault->name,
                  cause->line, (int)strcspn(cause->message, "\n"), cause->message);
}

static bool read_xml(Report *report, const char *text, size_t length, GError **error)
{
    /* Without XML_PARSE_NOENT and XML_PARSE_DTDLOAD, nothing outside the text is loaded. */
    xmlTextReader *xml = xmlReaderForMemory(text, (int)length, NULL, NULL, XML_PARSE_NONET);
    XmlFault fault = {report->name, NULL};
    xmlTextReaderSetStructuredErrorHandler(xml, note_xml_fault, &fault);
    while (xmlTextReaderRead(xml) == 1 && xmlTextReaderNodeType(xml) != XML_READER_TYPE_ELEMENT)
        continue;
    const char *root = (const char *)xmlTextReaderConstName(xml);
    if (g_strcmp0(root, "results") == 0)
        cppcheck_read(report, xml);
    else if (g_strcmp0(root, "plist") == 0)
        plist_read(report, xml);
    xmlFreeTextReader(xml);
    if (fault.error) {
        g_propagate_error(error, fault.error);
        return false;
    }
    return report->tools->len ||
           unknown_format(
               report,
               "this XML is neither Cppcheck's nor an analyzer's plist; ask the tool for SARIF",
               error);
}

Report *report_parse(const char *name, const char *text, size_t length, GError **error)
{
    g_autoptr(Report) report = report_new(name);
    char first = text[strspn(text, " \t\r\n")];
    JsonSpan document;
    bool read;
    if (!first)
        read = fail(error, "%s: the report is empty; did the analyzer fail?", name);
    else if (first == '{' || (first == '[' && strchr("{]", text[strspn(text, "[ \t\r\n")])))
        read = span_of_document(name, text, length, &document, error) &&
               read_json(report, document, error);
    else if (first == '<')
        read = read_xml(report, text, length, error);
    else
        read = csv_report_read(report, text, length, error);
    return read ? g_steal_pointer(&report) : NULL;
}

Report *report_read(const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    size_t length;
    /* SARIF files reach gigabytes. */
    const char *mapped =
        input && *input_head(input, &length) == '{' ? input_map(input, &length) : NULL;
    if (mapped) {
        g_autoptr(Report) report = report_new(path);
        JsonSpan document;
        return span_of_mapping(path, mapped, length, &document, error) &&
                       read_json(report, document, error)
                   ? g_steal_pointer(&report)
                   : NULL;
    }
    const char *text = input ? input_rest(input, &length, error) : NULL;
    return text ? report_parse(path, text, length, error) : NULL;
}
