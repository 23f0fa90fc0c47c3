/* lcov's tracefiles, as geninfo(1) defines them, of lcov 1 and 2. */
#include "advice/sightings.h"
#include "base/text.h"

#include <string.h>

/* What stands between SF: and end_of_record. */
typedef struct {
    Sightings *sightings;
    char *file;
    GHashTable *first_lines; /* a tally by function, or from lcov 2.2 on by its index */
    bool has_functions;
    GArray *lines; /* Sighting */
} Section;

bool lcov_recognise(const Input *input)
{
    size_t length;
    return g_regex_match_simple("^\\s*(TN|SF):", input_head(input, &length),
                                G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
}

/* Some tools write no functions, and their lines then stand in. */
static void end_section(Section *section)
{
    for (guint i = 0; !section->has_functions && i < section->lines->len; i++)
        sightings_add(section->sightings, g_array_index(section->lines, Sighting, i));

    g_array_set_size(section->lines, 0);
    g_hash_table_remove_all(section->first_lines);
    g_clear_pointer(&section->file, g_free);
    section->has_functions = false;
}

/* Takes a number, and its comma if it has one, off `text`. */
static bool take_number(const char **text, double *number)
{
    char *end;
    *number = g_ascii_strtod(*text, &end);
    if (end == *text || (*end && *end != ',') || !g_ascii_isdigit((*text)[**text == '-']))
        return false;

    *text = end + (*end == ',');
    return true;
}

static void add_function(Section *section, const char *name, const char *key, double count)
{
    sightings_add(section->sightings,
                  (Sighting){.file = section->file,
                             .function = name,
                             .line = (unsigned)tally_get(section->first_lines, key),
                             .is_reached = count != 0});
    section->has_functions = true;
}

static bool read_numbers(Section *section, const char *tag, const char *rest)
{
    double first, second = 0;
    if (!take_number(&rest, &first))
        return false;

    /* A name may hold commas, but starts with no digit. */
    bool has_second = take_number(&rest, &second);
    unsigned line = (unsigned)CLAMP(g_str_equal(tag, "FNL") ? second : first, 0, G_MAXINT);
    g_autofree char *index = g_strdup_printf("%.0f", first);

    if (g_str_equal(tag, "DA")) {
        Sighting sighting = {.file = section->file, .line = line, .is_reached = second != 0};
        g_array_append_val(section->lines, sighting);
        return has_second;
    }
    if (text_in(tag, "FN FNL")) {
        const char *key = g_str_equal(tag, "FN") ? rest : index;
        g_hash_table_insert(section->first_lines, g_strdup(key), GUINT_TO_POINTER(line));
        return *key;
    }

    if (g_str_equal(tag, "FNA"))
        add_function(section, rest, index, second);
    else
        add_function(section, rest, rest, first);
    return *rest;
}

static bool read_line(Section *section, char *line)
{
    const char *colon = strchrnul(g_strstrip(line), ':');
    g_autofree char *tag = g_ascii_strup(line, colon - line);
    const char *rest = colon + (*colon == ':');

    if (text_in(tag, "SF END_OF_RECORD"))
        end_section(section);
    if (g_str_equal(tag, "SF"))
        section->file = g_strdup(rest);
    if (!text_in(tag, "DA FN FNDA FNL FNA"))
        return true;
    return section->file && read_numbers(section, tag, rest);
}

static bool read_lines(Section *section, Input *input, GError **error)
{
    g_autoptr(GError) cause = NULL;
    size_t length, number = 0;

    for (const char *text; (text = input_line(input, &length, &cause));) {
        g_autofree char *line = g_strndup(text, length);
        number++;
        if (!read_line(section, line))
            return fail(error,
                        "%s:%zu: '%.60s' is no valid line of lcov here; write the file again",
                        input_path(input), number, g_strchug(line));
    }

    if (cause)
        return fail(error, "%s", cause->message);
    return !section->file ||
           fail(error, "%s:%zu: is cut off before end_of_record; write the file again",
                input_path(input), number);
}

bool lcov_read(Sightings *sightings, Input *input, GError **error)
{
    g_autoptr(GHashTable) first_lines = string_map_new(NULL);
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(Sighting));
    Section section = {.sightings = sightings, .first_lines = first_lines, .lines = lines};

    bool is_read = read_lines(&section, input, error);
    g_free(section.file);
    return is_read;
}
