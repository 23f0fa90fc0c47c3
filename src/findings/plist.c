/* The property lists of Clang, CodeChecker and Cppcheck. */
#include "base/text.h"
#include "findings/readers.h"

typedef struct {
    double file_index, line;
    char *rule;
} Diagnostic;

/* `files` may come before or after `diagnostics`, so both are kept until the end. */
typedef struct {
    GArray *diagnostics;
    GPtrArray *files;
    const char *tool; /* NULL until there is a sign that this is a report */
} Plist;

static const char *node_text(const xmlNode *node)
{
    return node && node->children && node->children->type == XML_TEXT_NODE
               ? (char *)node->children->content
               : "";
}

static xmlNode *dict_value(const xmlNode *dict, const char *key)
{
    for (xmlNode *child = xmlFirstElementChild((xmlNode *)dict); child;
         child = xmlNextElementSibling(child))
        if (xmlStrEqual(child->name, (const xmlChar *)"key") && g_str_equal(node_text(child), key))
            return xmlNextElementSibling(child);
    return NULL;
}

static void add_diagnostic(Plist *plist, const xmlNode *dict)
{
    const xmlNode *location = dict_value(dict, "location");
    const char *check = node_text(dict_value(dict, "check_name"));
    Diagnostic diagnostic = {g_ascii_strtod(node_text(dict_value(location, "file")), NULL),
                             g_ascii_strtod(node_text(dict_value(location, "line")), NULL),
                             g_strdup(*check ? check : node_text(dict_value(dict, "type")))};
    g_array_append_val(plist->diagnostics, diagnostic);
}

/* Depth 2 holds the top-level keys and values, and depth 3 the items of those values. */
static void read_element(Plist *plist, xmlTextReader *xml, char **key)
{
    int depth = xmlTextReaderDepth(xml);
    if (depth == 2 && xmlStrEqual(xmlTextReaderConstName(xml), (const xmlChar *)"key")) {
        g_free(*key);
        *key = g_strdup(node_text(xmlTextReaderExpand(xml)));
        if (g_str_equal(*key, "diagnostics") && !plist->tool)
            plist->tool = "clang";
    } else if (depth == 2 && g_str_equal(*key, "clang_version")) {
        if (g_str_has_prefix(node_text(xmlTextReaderExpand(xml)), "cppcheck") &&
            g_strcmp0(plist->tool, "codechecker"))
            plist->tool = "cppcheck";
    } else if (depth == 2 && g_str_equal(*key, "metadata")) {
        if (g_str_equal(
                node_text(dict_value(dict_value(xmlTextReaderExpand(xml), "generated_by"), "name")),
                "CodeChecker"))
            plist->tool = "codechecker";
    } else if (depth == 3 && g_str_equal(*key, "files")) {
        strings_add(plist->files, node_text(xmlTextReaderExpand(xml)));
    } else if (depth == 3 && g_str_equal(*key, "diagnostics")) {
        add_diagnostic(plist, xmlTextReaderExpand(xml));
    }
}

void plist_read(Report *report, xmlTextReader *xml)
{
    g_autoptr(GArray) diagnostics = g_array_new(false, false, sizeof(Diagnostic));
    g_autoptr(GPtrArray) files = strings_new();
    g_autofree char *key = g_strdup("");
    Plist plist = {diagnostics, files, NULL};
    while (xmlTextReaderRead(xml) == 1)
        if (xmlTextReaderNodeType(xml) == XML_READER_TYPE_ELEMENT)
            read_element(&plist, xml, &key);
    if (!plist.tool)
        return;
    const char *tool = report_add_tool(report, plist.tool);
    for (guint i = 0; i < diagnostics->len; i++) {
        Diagnostic *diagnostic = &g_array_index(diagnostics, Diagnostic, i);
        bool has_file = diagnostic->file_index >= 0 && diagnostic->file_index < files->len;
        if (!g_str_equal(tool, "cppcheck") || !cppcheck_is_noise(diagnostic->rule))
            report_add(report, tool, has_file ? files->pdata[(size_t)diagnostic->file_index] : "",
                       diagnostic->line, diagnostic->rule);
        g_free(diagnostic->rule);
    }
}
