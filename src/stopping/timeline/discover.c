#include "stopping/timeline/discover.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "stopping/timeline/coverage_report.h"
#include "stopping/timeline/fuzztastic.h"
#include "stopping/timeline/settings.h"
#include "stopping/timeline/tables.h"

#include <math.h>
#include <string.h>

/* From <subject>/<fuzzer>/<trial>/coverage up to <subject>. */
#define METADATA_LEVELS 4
/* Fuzzers fill these with inputs, which can look like anything. */
#define INPUT_FOLDERS "queue crashes hangs corpus"

typedef struct {
    GPtrArray *sources;
    GHashTable *seen;     /* real paths of folders and files */
    GHashTable *metadata; /* folder -> the block metadata in it, or NULL */
    size_t found; /* sources below the present path, even those that an earlier path led to */
} Search;

static GPtrArray *list_names(const char *folder, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
    if (!dir)
        return NULL;

    GPtrArray *names = strings_new();
    const char *name;
    while ((name = g_dir_read_name(dir)))
        if (*name != '.')
            strings_add(names, name);

    strings_sort(names);
    return names;
}

static bool is_block_metadata(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;

    g_autoptr(Input) input = input_open(path, NULL);
    return input && blocks_recognise(input);
}

static bool is_report_name(const char *name)
{
    return fuzztastic_epoch(name) >= 0;
}

static char *find_metadata(const char *folder)
{
    g_autoptr(GPtrArray) names = list_names(folder, NULL);
    if (!names)
        return NULL;

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (!is_report_name(names->pdata[i]) && is_block_metadata(path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* Many trials lie below one folder, so the answer is kept. */
static const char *metadata_in(Search *search, const char *folder)
{
    void *path = NULL;
    if (g_hash_table_lookup_extended(search->metadata, folder, NULL, &path))
        return path;

    path = find_metadata(folder);
    g_hash_table_insert(search->metadata, g_strdup(folder), path);
    return path;
}

/* The nearest block metadata in or above a folder, or NULL. */
static const char *metadata_above(Search *search, const char *absolute)
{
    g_autofree char *folder = g_strdup(absolute);

    for (int level = 0; level < METADATA_LEVELS && *folder; level++) {
        const char *path = metadata_in(search, folder);
        if (path)
            return path;

        char *last_slash = strrchr(folder, '/');
        *last_slash = '\0';
    }
    return NULL;
}

/* Takes the names from a path that ends in <subject>/<fuzzer>/<trial>, or has one of the layouts of
 * the published data set. The last layout fits any absolute path, once that is padded. */
static void name_trial(Source *source, const char *path)
{
    static const char *const layouts[] = {
        "([^/]+)/seed_\\d+/([^/]+)_(seed_\\d+_run_\\d+)(?:/coverage)?$",
        "([^/]+)_([^/_]+)_(seed_\\d+_run_\\d+)(?:/coverage)?$",
        "([^/]+)_([^/_]+)_(run_\\d+)/coverage$",
        "([^/]*)/([^/]*)/([^/]*)/coverage$",
        "([^/]*)/([^/]*)/([^/]*)$",
    };
    g_autofree char *padded = g_strconcat("/", path, NULL);

    for (size_t i = 0; !source->subject; i++) {
        g_autoptr(GRegex) layout =
            g_regex_new(layouts[i], G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(layout, padded, 0, &match))
            continue;

        source->subject = g_match_info_fetch(match, 1);
        source->fuzzer = g_match_info_fetch(match, 2);
        source->trial = g_match_info_fetch(match, 3);
    }
}

Source *source_of_own_trial(const char *folder, GError **error)
{
    g_autoptr(CampaignSettings) settings = settings_load(folder, error);
    if (!settings)
        return NULL;

    /* A missing file gets its usual path, so that the error names it when it is read. */
    char *blocks_path = folder_find(folder, BLOCKS_FILE);
    if (!blocks_path)
        blocks_path = g_build_filename(folder, BLOCKS_FILE, NULL);

    Source *source = g_new(Source, 1);
    *source = (Source){.kind = SOURCE_FUZZTASTIC,
                       .folder = g_strdup(folder),
                       .files = folder_glob(folder, COVERAGE_FILE "{.xz,.gz,}"),
                       .blocks_path = blocks_path,
                       .is_own = true,
                       .planned_s = settings_planned_s(settings),
                       .counts_edges = settings->counts_edges,
                       .min_time_s = fmax(settings->min_time_s, 0),
                       .min_inputs = fmax(settings->min_inputs, 0)};

    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    name_trial(source, absolute);
    if (*settings->subject)
        text_set(&source->subject, settings->subject);
    return source;
}

static void add_source(Search *search, SourceKind kind, const char *folder, GPtrArray *files)
{
    Source *source = g_new(Source, 1);
    *source = (Source){.kind = kind, .folder = g_strdup(folder), .files = g_ptr_array_ref(files)};
    g_ptr_array_add(search->sources, source);
    if (kind != SOURCE_FUZZTASTIC)
        return;

    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    name_trial(source, absolute);
    source->blocks_path = g_strdup(metadata_above(search, absolute));
}

/* Counts a source at this path. Returns whether it is new, and so is to be added. */
static bool note_source(Search *search, const char *path)
{
    search->found++;
    return g_hash_table_add(search->seen, path_resolve(path, NULL));
}

static bool recognise(const Input *input, SourceKind *kind)
{
    size_t length;
    const char *head = input_head(input, &length);

    if (coverage_report_recognise(head))
        *kind = SOURCE_FUZZTASTIC;
    else if (magma_recognise(input))
        *kind = SOURCE_MAGMA;
    else if (table_has_header(input, "n_fct_src_cov"))
        *kind = SOURCE_GREEN_TABLE;
    else if (table_has_header(input, "edges_covered"))
        *kind = SOURCE_FUZZBENCH;
    else if (table_has_header(input, "map_size") && table_has_header(input, "cycles_done"))
        *kind = SOURCE_PLOT_DATA;
    else
        return false;
    return true;
}

static bool search_file(Search *search, const char *folder, const char *path, GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    if (!input)
        return false;

    SourceKind kind;
    if (!recognise(input, &kind))
        return true;

    g_autoptr(GPtrArray) files = strings_new();
    strings_add(files, path);
    if (note_source(search, path))
        add_source(search, kind, folder, files);
    return true;
}

/* Several files of JSON lines in one folder are trials of their own. Each is named after its file,
 * so the folders' names move up one place. */
static void name_by_files(GPtrArray *sources, guint first)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    for (guint i = first; i < sources->len; i++) {
        Source *source = sources->pdata[i];
        if (source->kind == SOURCE_FUZZTASTIC)
            g_ptr_array_add(trials, source);
    }
    if (trials->len < 2)
        return;

    for (guint i = 0; i < trials->len; i++) {
        Source *source = trials->pdata[i];
        const char *name = path_name(source->files->pdata[0]);
        g_free(source->subject);
        source->subject = source->fuzzer;
        source->fuzzer = source->trial;
        source->trial = g_strndup(name, strcspn(name, "."));
    }
}

static bool add_own_trial(Search *search, const char *folder, GError **error)
{
    g_autoptr(Source) own = source_of_own_trial(folder, error);
    if (!own)
        return false;

    if (note_source(search, folder))
        g_ptr_array_add(search->sources, g_steal_pointer(&own));
    return true;
}

static GPtrArray *list_reports(const char *folder, const GPtrArray *names)
{
    GPtrArray *reports = strings_new();
    for (guint i = 0; i < names->len; i++)
        if (is_report_name(names->pdata[i]))
            g_ptr_array_add(reports, g_build_filename(folder, names->pdata[i], NULL));
    return reports;
}

static bool is_input_folder(const char *name)
{
    return text_is_one_of(name, INPUT_FOLDERS) || g_str_has_prefix(name, "crashes.");
}

/* Adds the sources in a folder. The folders in it that are still to be searched go to `pending`. */
static bool search_folder(Search *search, const char *folder, GPtrArray *pending, GError **error)
{
    /* What lies below, such as the fuzzer's own output, is the same trial. */
    if (settings_exist(folder))
        return add_own_trial(search, folder, error);

    g_autoptr(GPtrArray) names = list_names(folder, error);
    if (!names)
        return false;

    g_autoptr(GPtrArray) reports = list_reports(folder, names);
    if (reports->len) {
        if (note_source(search, folder))
            add_source(search, SOURCE_FUZZTASTIC, folder, reports);
        return true;
    }

    guint first = search->sources->len;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            if (!search_file(search, folder, path, error))
                return false;
        } else if (g_file_test(path, G_FILE_TEST_IS_DIR) && !is_input_folder(names->pdata[i])) {
            g_ptr_array_add(pending, g_steal_pointer(&path));
        }
    }

    name_by_files(search->sources, first);
    return true;
}

/* A breadth-first search. Links can lead in a circle, so each real folder is visited once. */
static bool search_tree(Search *search, const char *root, GError **error)
{
    g_autoptr(GHashTable) visited = string_map_new(NULL);
    g_autoptr(GPtrArray) pending = strings_new();
    strings_add(pending, root);

    for (guint i = 0; i < pending->len; i++) {
        const char *folder = pending->pdata[i];
        bool is_new = g_hash_table_add(visited, path_resolve(folder, NULL));
        if (!is_new)
            continue;
        if (!search_folder(search, folder, pending, error))
            return false;
    }
    return true;
}

static bool search_path(Search *search, const char *path, GError **error)
{
    search->found = 0;
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        if (!search_tree(search, path, error))
            return false;
    } else {
        g_autofree char *parent = g_path_get_dirname(path);
        if (!search_file(search, parent, path, error))
            return false;
    }

    if (!search->found) {
        error_set(error, NO_CAMPAIGN,
                  "%s: holds no recorded campaign; expected FuzzTastic's reports, AFL's plot_data, "
                  "FuzzBench's data.csv, Magma's results or Green Fuzzing's fuzzer_cov_data.csv",
                  path);
        return false;
    }
    return true;
}

GPtrArray *sources_discover(const GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    g_autoptr(GHashTable) seen = string_map_new(NULL);
    g_autoptr(GHashTable) metadata = string_map_new(g_free);
    Search search = {.sources = sources, .seen = seen, .metadata = metadata};

    for (guint i = 0; i < paths->len; i++)
        if (!search_path(&search, paths->pdata[i], error))
            return NULL;
    return g_steal_pointer(&sources);
}
