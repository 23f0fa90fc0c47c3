#include "predict/source/selection.h"

#include "base/files.h"
#include "base/text.h"
#include "predict/source/file_kind.h"
#include "predict/source/licensed.h"

#include <fnmatch.h>
#include <string.h>

/* The lookbehind spares words such as "latest" and "shortest". */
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
    bool guess;           /* are files left out by their names and licences? */
    GHashTable *licensed; /* folders of other people's code */
    char *unpacked;       /* a folder named like a release that is the project itself, or NULL */
    GHashTable *adopted;
    GRegex *test_file, *test_folder, *vendor_folder, *release_folder;
};

bool glob_matches(const char *glob, const char *file)
{
    if (g_str_has_prefix(glob, "./"))
        glob += strlen("./");

    g_autofree char *pattern = g_strdup(glob);
    if (g_str_has_suffix(pattern, "/"))
        pattern[strlen(pattern) - 1] = '\0';

    if (fnmatch(pattern, file, FNM_LEADING_DIR) == 0)
        return true;
    for (const char *slash = strchr(file, '/'); slash; slash = strchr(slash + 1, '/'))
        if (fnmatch(pattern, slash + 1, FNM_LEADING_DIR) == 0)
            return true;
    return false;
}

static bool any_glob_matches(GStrv globs, const char *file)
{
    if (!globs)
        return false;

    for (char **glob = globs; *glob; glob++)
        if (glob_matches(*glob, file))
            return true;
    return false;
}

static GRegex *name_pattern(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

static bool name_matches(const GRegex *pattern, const char *path)
{
    return g_regex_match(pattern, path_name(path), 0, NULL);
}

/* The outermost of the file's folders that is named like zlib-1.3, or NULL. */
static char *release_folder_of(const Selection *selection, const char *file)
{
    for (const char *slash = strchr(file, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *folder = g_strndup(file, slash - file);
        if (name_matches(selection->release_folder, folder))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

/* The folder of a release that was unpacked in the checkout and holds most of its sources. */
static char *find_unpacked_release(const Selection *selection, const GPtrArray *files)
{
    g_autoptr(GHashTable) sources_by_folder = string_map_new(NULL);
    size_t all_sources = 0;
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        if (!file_is_source(file))
            continue;

        all_sources++;
        g_autofree char *folder = release_folder_of(selection, file);
        if (folder)
            tally_add(sources_by_folder, folder, 1);
    }

    g_autoptr(GPtrArray) ranking = tally_ranking(sources_by_folder);
    if (!ranking->len)
        return NULL;

    const char *largest = ranking->pdata[0];
    bool holds_three_quarters = 4 * tally_get(sources_by_folder, largest) >= 3 * all_sources;
    if (!holds_three_quarters)
        return NULL;
    return g_strdup(largest);
}

/* Only code that no name has ruled out is weighed. */
static GHashTable *find_licensed(const Selection *selection, const char *root,
                                 const GPtrArray *files)
{
    g_autoptr(GPtrArray) code = g_ptr_array_new();

    for (guint i = 0; i < files->len; i++) {
        char *file = files->pdata[i];
        if (file_is_code(file) && selection_classify(selection, file).omission == OMISSION_NONE)
            g_ptr_array_add(code, file);
    }
    return licensed_find_foreign(root, files, code);
}

Selection *selection_new(const char *root, const GPtrArray *files, const SelectionRules *rules,
                         bool guess)
{
    Selection *selection = g_new(Selection, 1);
    *selection = (Selection){
        .rules = *rules,
        .guess = guess && !rules->include_all,
        .adopted = string_map_new(NULL),
        .test_file = name_pattern(TEST_FILE),
        .test_folder = name_pattern(TEST_FOLDER),
        .vendor_folder = name_pattern(VENDOR_FOLDER),
        .release_folder = name_pattern(RELEASE_FOLDER),
    };

    if (selection->guess) {
        selection->unpacked = find_unpacked_release(selection, files);
        selection->licensed = find_licensed(selection, root, files);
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

static Omission classify_folder(const Selection *selection, const char *folder)
{
    if (name_matches(selection->test_folder, folder))
        return OMISSION_TEST;
    if (name_matches(selection->vendor_folder, folder))
        return OMISSION_VENDOR_NAME;
    if (name_matches(selection->release_folder, folder) &&
        g_strcmp0(folder, selection->unpacked) != 0)
        return OMISSION_VENDOR_NAME;
    if (selection->licensed && g_hash_table_contains(selection->licensed, folder))
        return OMISSION_LICENCE;
    return OMISSION_NONE;
}

FileClass selection_classify(const Selection *selection, const char *file)
{
    FileClass file_class = {.omission = OMISSION_NONE};
    if (!selection->guess || any_glob_matches(selection->rules.include, file))
        return file_class;

    for (const char *slash = strchr(file, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *folder = g_strndup(file, slash - file);
        Omission omission = classify_folder(selection, folder);

        if (omission != OMISSION_NONE && file_class.omission == OMISSION_NONE) {
            file_class.omission = omission;
            file_class.prefix_length = slash - file + 1;
        }
        if (omission == OMISSION_TEST)
            file_class.is_test = true;
    }

    if (name_matches(selection->test_file, file)) {
        file_class.is_test = true;
        if (file_class.omission == OMISSION_NONE) {
            file_class.omission = OMISSION_TEST;
            file_class.prefix_length = strlen(file);
        }
    }
    return file_class;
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
    if (g_hash_table_contains(selection->adopted, file))
        return true;
    return selection_classify(selection, file).omission == OMISSION_NONE;
}
