#include "predict/source/omitted.h"

#include "base/files.h"
#include "base/text.h"

#include <string.h>

Omitted *omitted_new(void)
{
    Omitted *omitted = g_new0(Omitted, 1);
    for (size_t rule = 0; rule < N_OMISSIONS; rule++)
        omitted->by_rule[rule].places = string_map_new(NULL);
    return omitted;
}

void omitted_free(Omitted *omitted)
{
    if (!omitted)
        return;

    for (size_t rule = 0; rule < N_OMISSIONS; rule++)
        g_hash_table_unref(omitted->by_rule[rule].places);
    g_free(omitted);
}

static size_t count_lines(const char *root, const char *file)
{
    g_autofree char *path = g_build_filename(root, file, NULL);
    g_autoptr(GString) text = file_read(path, NULL);
    if (!text)
        return 0;

    size_t lines = 0;
    for (size_t i = 0; i < text->len; i++)
        if (text->str[i] == '\n' || i + 1 == text->len)
            lines++;
    return lines;
}

/* A file counts towards its own folder, unless the selection's guess blames another. A file in the
 * top folder counts by itself. */
static FileClass classify(const Selection *selection, const char *file, bool is_built)
{
    size_t place_length = strlen(file);
    if (strchr(file, '/'))
        place_length = path_name(file) - file;

    if (selection_excluded(selection, file))
        return (FileClass){.omission = OMISSION_EXCLUDED, .prefix_length = place_length};
    if (!selection_keeps(selection, file))
        return selection_classify(selection, file);
    if (!is_built)
        return (FileClass){.omission = OMISSION_NOT_BUILT, .prefix_length = place_length};
    return (FileClass){.omission = OMISSION_NONE, .prefix_length = place_length};
}

void omitted_add(Omitted *omitted, const Selection *selection, const char *root, const char *file,
                 bool is_built)
{
    FileClass file_class = classify(selection, file, is_built);
    OmittedShare *share = &omitted->by_rule[file_class.omission];
    g_autofree char *place = g_strndup(file, file_class.prefix_length);
    size_t lines = count_lines(root, file);

    share->files++;
    share->lines += lines;
    tally_add(share->places, place, lines);
}

size_t omitted_all_lines(const Omitted *omitted)
{
    return omitted->by_rule[OMISSION_NONE].lines + omitted_lines(omitted) +
           omitted->by_rule[OMISSION_EXCLUDED].lines;
}

size_t omitted_files(const Omitted *omitted)
{
    size_t files = 0;
    for (size_t rule = OMISSION_TEST; rule < OMISSION_EXCLUDED; rule++)
        files += omitted->by_rule[rule].files;
    return files;
}

size_t omitted_lines(const Omitted *omitted)
{
    size_t lines = 0;
    for (size_t rule = OMISSION_TEST; rule < OMISSION_EXCLUDED; rule++)
        lines += omitted->by_rule[rule].lines;
    return lines;
}
