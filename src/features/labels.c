#include "features/labels.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "crash/identity.h"

#include <string.h>

static bool load_row(Labelling *labelling, const TableReader *table, const int columns[4],
                     bool keep_marks, GError **error)
{
    int label_column = columns[3];
    bool marked = false;
    if (keep_marks && *table_text(table, label_column) &&
        !table_bool(table, label_column, &marked, error))
        return false;
    GString *cells = g_string_new(NULL);
    for (int i = 0; i < (int)table_header(table)->len; i++)
        if (i != label_column)
            table_copy_cell(cells, table, i);
    g_ptr_array_add(labelling->rows, g_string_free(cells, false));
    g_array_append_val(labelling->is_vuln, marked);
    function_index_add(labelling->index, table_text(table, columns[0]),
                       table_text(table, columns[1]),
                       (unsigned)g_ascii_strtoull(table_text(table, columns[2]), NULL, 10));
    return true;
}

Labelling *labelling_load(const char *path, bool keep_marks, GError **error)
{
    g_autoptr(TableReader) table = table_open(path, "function", error);
    if (!table)
        return NULL;
    int columns[] = {table_column(table, "file"), table_column(table, "function"),
                     table_column(table, "line"), table_column(table, "is_vuln")};
    g_autoptr(Labelling) labelling = g_new(Labelling, 1);
    *labelling = (Labelling){strings_new(),
                             strings_new(),
                             g_array_new(false, false, sizeof(bool)),
                             function_index_new(),
                             0,
                             strings_new(),
                             g_string_new("label,file,function,unmatched_because\n")};
    for (int i = 0; i < (int)table_header(table)->len; i++)
        if (i != columns[3])
            strings_add(labelling->header, table_header(table)->pdata[i]);
    while (table_next(table, error))
        if (!load_row(labelling, table, columns, keep_marks, error))
            return NULL;
    return table_failed(table) ? NULL : g_steal_pointer(&labelling);
}

void labelling_free(Labelling *labelling)
{
    if (!labelling)
        return;
    g_ptr_array_unref(labelling->header);
    g_ptr_array_unref(labelling->rows);
    g_array_unref(labelling->is_vuln);
    function_index_free(labelling->index);
    g_ptr_array_unref(labelling->unmatched);
    g_string_free(labelling->matches, true);
    g_free(labelling);
}

static void note_match(Labelling *labelling, const char *label, gssize row, const char *reason)
{
    table_put_text(labelling->matches, label);
    table_put_text(labelling->matches, row < 0 ? "" : function_index_file(labelling->index, row));
    table_put_text(labelling->matches, row < 0 ? "" : function_index_name(labelling->index, row));
    table_put_text(labelling->matches, reason);
    table_end_row(labelling->matches);
}

void labelling_skip(Labelling *labelling, const char *label, const char *reason)
{
    warning_add(labelling->unmatched, "%s: %s", label, reason);
    note_match(labelling, label, FUNCTION_ABSENT, reason);
}

void labelling_mark(Labelling *labelling, gssize row, const char *label)
{
    if (row < 0) {
        labelling_skip(labelling, label,
                       row == FUNCTION_AMBIGUOUS ? "fits several functions; name its file too"
                                                 : "matches no function of the table");
        return;
    }
    note_match(labelling, label, row, "");
    g_array_index(labelling->is_vuln, bool, row) = true;
    labelling->matched++;
}

size_t labelling_count(const Labelling *labelling)
{
    size_t count = 0;
    for (guint i = 0; i < labelling->is_vuln->len; i++)
        count += g_array_index(labelling->is_vuln, bool, i);
    return count;
}

GString *labelling_table(const Labelling *labelling)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < labelling->header->len; i++)
        table_put_text(out, labelling->header->pdata[i]);
    g_string_append(out, "is_vuln\n");
    for (guint i = 0; i < labelling->rows->len; i++) {
        g_string_append(out, labelling->rows->pdata[i]);
        g_string_append(out, g_array_index(labelling->is_vuln, bool, i) ? "1\n" : "0\n");
    }
    return out;
}

static void mark_named(Labelling *labelling, const char *path, size_t line, const char *file,
                       const char *names)
{
    g_auto(GStrv) frames = g_strsplit(names, strstr(names, "operator|") ? "\n" : "|", -1);
    gssize row = FUNCTION_ABSENT;
    for (char **frame = frames; *frame && row == FUNCTION_ABSENT; frame++)
        row = function_index_find(labelling->index, file, g_strstrip(*frame), 0);
    g_autofree char *label =
        g_strdup_printf("%s:%zu: %s%s%s", path, line, file, *file ? ":" : "", names);
    labelling_mark(labelling, row, label);
}

static bool label_from_table(Labelling *labelling, Input *input, GError **error)
{
    g_autoptr(TableReader) table = table_start(input, "function|functions", error);
    if (!table)
        return false;
    int file = table_column(table, "file|path"),
        function = table_column(table, "function|functions");
    int is_vuln = table_column(table, "is_vuln");
    while (table_next(table, error)) {
        bool marked = true;
        if (is_vuln >= 0 && !table_bool(table, is_vuln, &marked, error))
            return false;
        if (marked)
            mark_named(labelling, input_path(input), table_line(table), table_text(table, file),
                       table_text(table, function));
    }
    return !table_failed(table);
}

bool label_from_list(Labelling *labelling, const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (input && table_has_header(input, "function|functions"))
        return label_from_table(labelling, input, error);
    g_autoptr(GPtrArray) lines =
        input && input_check_text(input, error) ? input_lines(input, error) : NULL;
    /* A file is whatever ends in an extension and stands before a separator. */
    g_autoptr(GRegex) entry =
        g_regex_new("^[\\s\"]*(?:(.*\\.[\\w+]+)\"?(?::\\d+)?[:,;\\s]+\"?)?([^#].*?)[\\s\",;]*$",
                    G_REGEX_RAW, 0, NULL);
    for (guint i = 0; lines && i < lines->len; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        const char *line = lines->pdata[i];
        if (strchr("#", line[strspn(line, " \t\",;")]) || !g_regex_match(entry, line, 0, &match))
            continue;
        g_autofree char *file = g_match_info_fetch(match, 1);
        g_autofree char *names = g_match_info_fetch(match, 2);
        mark_named(labelling, path, i + 1, file, names);
    }
    return lines != NULL;
}

bool label_from_crashes(Labelling *labelling, const char *path, GError **error)
{
    g_autoptr(GPtrArray) logs = path_files(path, error);
    for (guint i = 0; logs && i < logs->len; i++) {
        g_autoptr(Crash) crash = crash_read(logs->pdata[i], error);
        if (!crash)
            return false;
        gssize row = FUNCTION_ABSENT;
        for (guint j = 0; row == FUNCTION_ABSENT && j < crash->frames->len; j++) {
            const Frame *frame = &g_array_index(crash->frames, Frame, j);
            row = function_index_find(labelling->index, frame->file, frame->function, frame->line);
        }
        if (crash->kind)
            labelling_mark(labelling, row, logs->pdata[i]);
        else
            labelling_skip(labelling, logs->pdata[i], "holds no sanitizer report");
    }
    return logs != NULL;
}
