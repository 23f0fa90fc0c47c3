#include "fuzz/fleet/tables.h"

#include "base/table.h"

/* An array of strings becomes one cell, with blanks between them. */
static void put_value(GString *out, const json_t *value)
{
    if (json_is_number(value)) {
        table_put_number(out, json_number_value(value));
        return;
    }

    g_autoptr(GString) text = g_string_new(json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        g_string_append_printf(text, "%s%s", i ? " " : "",
                               json_string_value(json_array_get(value, i)));
    table_put_text(out, text->str);
}

/* Each of the blank-separated `columns` is a key of the rows. */
static GString *table_of(const json_t *rows, const char *columns)
{
    g_auto(GStrv) keys = g_strsplit(columns, " ", -1);
    GString *out = g_string_new(NULL);

    table_put_header(out, columns);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        for (char **key = keys; *key; key++)
            put_value(out, json_at(json_array_get(rows, i), *key));
        table_end_row(out);
    }
    return out;
}

GString *fleet_table(const json_t *result)
{
    return table_of(json_at(result, "targets"),
                    "target cpu_s inputs edges functions_covered bugs new_bugs expected_bugs state "
                    "fuzzer fuzzer_cpu_s reach note");
}

GString *fleet_changes_table(const json_t *result)
{
    return table_of(json_at(result, "changes"), "file function prob_vuln reached_by");
}
