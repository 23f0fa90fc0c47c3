#include "source/selection.h"

#include "base/files.h"
#include "base/text.h"
#include "source/flags.h"
#include "source/licensed.h"

#include <fnmatch.h>
#include <string.h>

#define TEST_FILE                                                                                  \
    "^(tests?([-_].*)?|.*(?<!la|con|pro|at|de|fas|shor|grea)tests?|examples?)\\.[^.]*$"
#define TEST_FOLDER                                                                                \
    "^((.*[-_])?(unit)?tests?|test(ing|suite|[-_].*)|examples?|samples?|demos?|docs?|"             \
    "bench(marks?)?|(oss-?)?fuzz(ers?|ing)?|CMakeFiles)$"
#define VENDOR_FOLDER                                                                              \
    "^((third|3rd)[-_]?party|vendor(ed)?|externals?|extern|_?deps|contrib|subprojects|"            \
    "node_modules)$"
#define RELEASE_FOLDER "^.+-v?\\d+(\\.\\d+)+[a-z]?$"

struct Selection {
    SelectionRules rules;
    bool guess;
    GHashTable *licensed; /* folders of other people's code */
    char *unpacked;       /* a folder named like a release that is the project itself, or NULL */
    GHashTable *adopted;
    GRegex *test_file, *test_folder, *vendor_folder, *release_folder;
};

bool glob_matches(const char *glob, const char *file)
{
    g_autofree char *pattern = g_strdup(g_str_has_prefix(glob, "./") ? glob + 2 : glob);
    if (g_str_has_suffix(pattern, "/"))
        pattern[strlen(pattern) - 1] = '\0';
    for (const char *tail = file; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL)
        if (fnmatch(pattern, tail, FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

static bool any_glob_matches(GStrv globs, const char *file)
{
    for (; globs && *globs; globs++)
        if (glob_matches(*globs, file))
            return true;
    return false;
}

static GRegex *name_pattern(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

static bool matches(const GRegex *pattern, const char *path)
{
    return g_regex_match(pattern, path_name(path), 0, NULL);
}

/* A release that was unpacked in the checkout, and holds most of its sources. */
static char *find_unpacked(const Selection *selection, const GPtrArray *files)
{
    g_autoptr(GHashTable) by_folder = string_map_new(NULL);
    size_t sources = 0;

    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        if (!file_is_source(file))
            continue;

        sources++;
        for (const char *slash = file; (slash = strchr(slash, '/')); slash++) {
            g_autofree char *folder = g_strndup(file, slash - file);
            if (matches(selection->release_folder, folder)) {
                tally_add(by_folder, folder, 1);
                break;
            }
        }
    }

    g_autoptr(GPtrArray) folders = tally_ranking(by_folder);
    bool is_most = folders->len && 4 * tally_get(by_folder, folders->pdata[0]) >= 3 * sources;
    return is_most ? g_strdup(folders->pdata[0]) : NULL;
}

static void find_licensed(Selection *selection, const char *root, const GPtrArray *files)
{
    g_autoptr(GPtrArray) code = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        char *file = files->pdata[i];
        if ((file_is_source(file) || file_is_header(file)) &&
            selection_guess(selection, file).omission == OMISSION_NONE)
            g_ptr_array_add(code, file);
    }
    selection->licensed = licensed_find_foreign(root, files, code);
}

Selection *selection_new(const char *root, const GPtrArray *files, const SelectionRules *rules,
                         bool guess)
{
    Selection *selection = g_new(Selection, 1);
    *selection = (Selection){.rules = *rules,
                             .guess = guess && !rules->include_all,
                             .adopted = string_map_new(NULL),
                             .test_file = name_pattern(TEST_FILE),
                             .test_folder = name_pattern(TEST_FOLDER),
                             .vendor_folder = name_pattern(VENDOR_FOLDER),
                             .release_folder = name_pattern(RELEASE_FOLDER)};

    if (selection->guess) {
        selection->unpacked = find_unpacked(selection, files);
        find_licensed(selection, root, files);
    }
    return selection;
}

void selection_free(Selection *selection)
{
    if (!selection)
        return;
    g_clear_pointer(&selection->licensed, g_hash_table_unref);
    g_free(selection->unpacked);
    g_hash_table_unref(selection->adopted);
    g_regex_unref(selection->test_file);
    g_regex_unref(selection->test_folder);
    g_regex_unref(selection->vendor_folder);
    g_regex_unref(selection->release_folder);
    g_free(selection);
}

static Omission judge_folder(const Selection *selection, const char *folder)
{
    if (matches(selection->test_folder, folder))
        return OMISSION_TEST;
    if (matches(selection->vendor_folder, folder))
        return OMISSION_VENDOR_NAME;
    if (matches(selection->release_folder, folder) && g_strcmp0(folder, selection->unpacked) != 0)
        return OMISSION_VENDOR_NAME;
    if (selection->licensed && g_hash_table_contains(selection->licensed, folder))
        return OMISSION_LICENCE;
    return OMISSION_NONE;
}

Judgement selection_guess(const Selection *selection, const char *file)
{
    Judgement judgement = {.omission = OMISSION_NONE};
    if (!selection->guess || any_glob_matches(selection->rules.include, file))
        return judgement;

    for (const char *slash = file; (slash = strchr(slash, '/')); slash++) {
        g_autofree char *folder = g_strndup(file, slash - file);
        Omission omission = judge_folder(selection, folder);
        if (omission != OMISSION_NONE && !judgement.length)
            judgement = (Judgement){.omission = omission, .length = slash - file + 1};
        judgement.is_test |= omission == OMISSION_TEST;
    }

    judgement.is_test |= matches(selection->test_file, file);
    if (judgement.is_test && !judgement.length)
        return (Judgement){.omission = OMISSION_TEST, .length = strlen(file), .is_test = true};
    return judgement;
}

void selection_adopt(Selection *selection, const char *file)
{
    g_hash_table_add(selection->adopted, g_strdup(file));
}

bool selection_excluded(const Selection *selection, const char *file)
{
    return any_glob_matches(selection->rules.exclude, file);
}

bool selection_keeps(const Selection *selection, const char *file)
{
    if (selection_excluded(selection, file))
        return false;
    return g_hash_table_contains(selection->adopted, file) ||
           selection_guess(selection, file).omission == OMISSION_NONE;
}
