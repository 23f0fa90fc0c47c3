/* The property lists of Clang, CodeChecker and Cppcheck. */
#include "base/text.h"
#include "predict/findings/readers.h"

/* Depths in <plist><dict>. */
enum {
    DEPTH_OF_ENTRIES = 2, /* the top-level keys and their values */
    DEPTH_OF_ITEMS = 3    /* the items of those values */
};

typedef struct {
    double file_index, line;
    char *rule;
} Diagnostic;

/* `files` may come before or after `diagnostics`, so both are kept until the end. */
typedef struct {
    GArray *diagnostics;
    GPtrArray *files;
    char *key;        /* the top-level key whose value is being read */
    const char *tool; /* NULL until there is a sign that this is a report */
} Plist;

static const char *node_text(const xmlNode *node)
{
    if (!node || !node->children || node->children->type != XML_TEXT_NODE)
        return "";
    return (const char *)node->children->content;
}

static xmlNode *dict_value(const xmlNode *dict, const char *key)
{
    for (xmlNode *child = xmlFirstElementChild((xmlNode *)dict); child;
         child = xmlNextElementSibling(child))
        if (xmlStrEqual(child->name, (const xmlChar *)"key") && g_str_equal(node_text(child), key))
            return xmlNextElementSibling(child);
    return NULL;
}

static const char *dict_text(const xmlNode *dict, const char *key)
{
    return node_text(dict_value(dict, key));
}

static void add_diagnostic(Plist *plist, const xmlNode *dict)
{
    const char *rule = dict_text(dict, "check_name");
    if (!*rule)
        rule = dict_text(dict, "type");

    const xmlNode *location = dict_value(dict, "location");
    Diagnostic diagnostic = {
        .file_index = g_ascii_strtod(dict_text(location, "file"), NULL),
        .line = g_ascii_strtod(dict_text(location, "line"), NULL),
        .rule = g_strdup(rule),
    };
    g_array_append_val(plist->diagnostics, diagnostic);
}

static void read_key(Plist *plist, xmlTextReader *xml)
{
    text_set(&plist->key, node_text(xmlTextReaderExpand(xml)));

    if (!plist->tool && g_str_equal(plist->key, "diagnostics"))
        plist->tool = "clang";
}

/* Two values can show that another tool than Clang wrote the list. CodeChecker's sign wins. */
static void read_value(Plist *plist, xmlTextReader *xml)
{
    if (g_str_equal(plist->key, "clang_version")) {
        const char *version = node_text(xmlTextReaderExpand(xml));
        if (g_str_has_prefix(version, "cppcheck") && g_strcmp0(plist->tool, "codechecker") != 0)
            plist->tool = "cppcheck";
    } else if (g_str_equal(plist->key, "metadata")) {
        const xmlNode *generator = dict_value(xmlTextReaderExpand(xml), "generated_by");
        if (g_str_equal(dict_text(generator, "name"), "CodeChecker"))
            plist->tool = "codechecker";
    }
}

static void read_item(Plist *plist, xmlTextReader *xml)
{
    if (g_str_equal(plist->key, "files"))
        strings_add(plist->files, node_text(xmlTextReaderExpand(xml)));
    else if (g_str_equal(plist->key, "diagnostics"))
        add_diagnostic(plist, xmlTextReaderExpand(xml));
}

static void read_element(Plist *plist, xmlTextReader *xml)
{
    int depth = xmlTextReaderDepth(xml);

    if (depth == DEPTH_OF_ENTRIES &&
        xmlStrEqual(xmlTextReaderConstName(xml), (const xmlChar *)"key"))
        read_key(plist, xml);
    else if (depth == DEPTH_OF_ENTRIES)
        read_value(plist, xml);
    else if (depth == DEPTH_OF_ITEMS)
        read_item(plist, xml);
}

/* "" when its index names no file. */
static const char *diagnostic_file(const Plist *plist, const Diagnostic *diagnostic)
{
    if (diagnostic->file_index >= 0 && diagnostic->file_index < plist->files->len)
        return plist->files->pdata[(size_t)diagnostic->file_index];
    return "";
}

static void add_findings(Report *report, const Plist *plist)
{
    const char *tool = report_add_tool(report, plist->tool);
    bool is_cppcheck = g_str_equal(tool, "cppcheck");

    for (guint i = 0; i < plist->diagnostics->len; i++) {
        const Diagnostic *diagnostic = &g_array_index(plist->diagnostics, Diagnostic, i);
        if (is_cppcheck && cppcheck_is_noise(diagnostic->rule))
            continue;
        report_add(report, tool, diagnostic_file(plist, diagnostic), diagnostic->line,
                   diagnostic->rule);
    }
}

static void diagnostic_clear(void *data)
{
    Diagnostic *diagnostic = data;
    g_free(diagnostic->rule);
}

void plist_read(Report *report, xmlTextReader *xml)
{
    g_autoptr(GArray) diagnostics = g_array_new(false, false, sizeof(Diagnostic));
    g_array_set_clear_func(diagnostics, diagnostic_clear);
    g_autoptr(GPtrArray) files = strings_new();
    Plist plist = {.diagnostics = diagnostics, .files = files, .key = g_strdup("")};

    while (xmlTextReaderRead(xml) == 1)
        if (xmlTextReaderNodeType(xml) == XML_READER_TYPE_ELEMENT)
            read_element(&plist, xml);
    g_free(plist.key);

    if (plist.tool)
        add_findings(report, &plist);
}
