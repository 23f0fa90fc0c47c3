/* Cppcheck's XML, versions 1 and 2. */
#include "base/text.h"
#include "predict/findings/readers.h"

bool cppcheck_gave_up(const char *id)
{
    return text_is_one_of(id,
                          "syntaxError unknownMacro internalError internalAstError cppcheckError "
                          "cppcheckLimit preprocessorErrorDirective instantiationError "
                          "includeNestedTooDeeply missingFile noValidConfiguration");
}

bool cppcheck_is_noise(const char *id)
{
    return cppcheck_gave_up(id) ||
           text_is_one_of(id, "unhandledChar missingInclude missingIncludeSystem toomanyconfigs "
                              "ConfigurationNotChecked checkersReport normalCheckLevelMaxBranches "
                              "unmatchedSuppression");
}

/* "" when the element lacks it. */
static char *attribute(const xmlNode *element, const char *name)
{
    xmlChar *value = xmlGetProp(element, (const xmlChar *)name);
    char *copy = g_strdup(value ? (char *)value : "");
    xmlFree(value);
    return copy;
}

/* The first location is the primary one. Version 1 has it on the error itself. */
static const xmlNode *primary_location(const xmlNode *error)
{
    for (const xmlNode *child = error->children; child; child = child->next)
        if (xmlStrEqual(child->name, (const xmlChar *)"location"))
            return child;
    return error;
}

static void add_error(Report *report, const char *tool, const xmlNode *error)
{
    const xmlNode *location = primary_location(error);
    g_autofree char *id = attribute(error, "id");
    g_autofree char *severity = attribute(error, "severity");
    g_autofree char *file = attribute(location, "file");
    g_autofree char *line = attribute(location, "line");

    if (cppcheck_gave_up(id))
        report_add_failure(report, tool, file);
    else if (!cppcheck_is_noise(id) && !text_is_one_of(severity, "information debug"))
        report_add(report, tool, file, g_ascii_strtod(line, NULL), id);
}

void cppcheck_read(Report *report, xmlTextReader *xml)
{
    const char *tool = report_add_tool(report, "cppcheck");

    while (xmlTextReaderRead(xml) == 1) {
        if (xmlTextReaderNodeType(xml) != XML_READER_TYPE_ELEMENT ||
            !xmlStrEqual(xmlTextReaderConstName(xml), (const xmlChar *)"error"))
            continue;

        const xmlNode *error = xmlTextReaderExpand(xml);
        if (error)
            add_error(report, tool, error);
    }
}
