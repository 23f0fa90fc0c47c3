#include "campaign/discover.h"

#include "base/files.h"
#include "base/table.h"
#include "base/text.h"
#include "campaign/coverage_report.h"
#include "campaign/fuzztastic.h"
#include "campaign/settings.h"
#include "campaign/tables.h"

#include <string.h>

/* From <subject>/<fuzzer>/<trial>/coverage up to <subject>. */
#define METADATA_LEVELS 4
/* Fuzzers fill these with inputs, which can look like anything. */
#define INPUT_FOLDERS "queue crashes hangs corpus"

typedef struct {
    GPtrArray *sources;
    GHashTable *seen;     /* real paths of folders and files */
    GHashTable *metadata; /* folder -> the block metadata in it, or NULL */
} Search;

void source_free(Source *source)
{
    g_free(source->folder);
    g_ptr_array_unref(source->files);
    g_free(source->subject);
    g_free(source->fuzzer);
    g_free(source->trial);
    g_free(source->blocks_path);
    g_free(source);
}

Trial *source_new_trial(const Source *source)
{
    Trial *trial = trial_new(source->subject, source->fuzzer, source->trial);
    trial->min_time_s = source->min_time_s;
    trial->min_inputs = source->min_inputs;
    trial->planned_s = source->planned_s;
    trial->is_own = source->is_own;

    if (!source->is_own)
        trial->unit = UNIT_BLOCKS;
    else
        trial->unit = source->counts_edges ? UNIT_EDGES : UNIT_FUNCTIONS;
    return trial;
}

static GPtrArray *list_names(const char *folder, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
    if (!dir)
        return NULL;
    GPtrArray *names = strings_new();
    for (const char *name; (name = g_dir_read_name(dir));)
        if (*name != '.')
            strings_add(names, name);
    strings_sort(names);
    return names;
}

static const char *metadata_in(Search *search, const char *folder)
{
    void *found = NULL;
    if (g_hash_table_lookup_extended(search->metadata, folder, NULL, &found))
        return found;
    g_autoptr(GPtrArray) names = list_names(folder, NULL);
    for (guint i = 0; names && !found && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autoptr(Input) input =
            fuzztastic_epoch(names->pdata[i]) < 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR)
                ? input_open(path, NULL)
                : NULL;
        if (input && blocks_recognise(input))
            found = g_steal_pointer(&path);
    }
    g_hash_table_insert(search->metadata, g_strdup(folder), found);
    return found;
}

/* <subject>/<fuzzer>/<trial>, or one of the layouts of the published data set. */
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
    g_autoptr(json_t) settings =
        settings_exist(folder) ? settings_load(folder, error) : settings_new();
    if (!settings)
        return NULL;

    /* A missing one is named when it is read. */
    char *blocks_path = folder_find(folder, BLOCKS_FILE);
    if (!blocks_path)
        blocks_path = g_build_filename(folder, BLOCKS_FILE, NULL);

    Source *source = g_new(Source, 1);
    *source = (Source){SOURCE_FUZZTASTIC,
                       g_strdup(folder),
                       folder_glob(folder, COVERAGE_FILE "{.xz,.gz,}"),
                       .blocks_path = blocks_path,
                       .is_own = true,
                       .planned_s = settings_planned_s(settings),
                       .counts_edges = settings_count_edges(settings),
                       .min_time_s = json_number_at(settings, "min_time_s"),
                       .min_inputs = json_number_at(settings, "min_inputs")};
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    name_trial(source, absolute);
    if (*json_text_at(settings, "subject")) {
        g_free(source->subject);
        source->subject = g_strdup(json_text_at(settings, "subject"));
    }
    return source;
}

static Source *add_source(Search *search, SourceKind kind, const char *folder, GPtrArray *files)
{
    Source *source = g_new0(Source, 1);
    *source = (Source){.kind = kind, .folder = g_strdup(folder), .files = g_ptr_array_ref(files)};
    g_ptr_array_add(search->sources, source);
    if (kind != SOURCE_FUZZTASTIC)
        return source;
    g_autofree char *above = g_canonicalize_filename(folder, NULL);
    name_trial(source, above);
    for (int level = 0; level < METADATA_LEVELS && *above && !source->blocks_path; level++) {
        source->blocks_path = g_strdup(metadata_in(search, above));
        *strrchr(above, '/') = '\0';
    }
    return source;
}

static bool recognise(const Input *input, SourceKind *kind)
{
    size_t length;
    if (coverage_report_recognise(input_head(input, &length)))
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

/* `found` counts what the file is, even if an earlier path led to it. */
static bool search_file(Search *search, const char *folder, const char *path, size_t *found,
                        GError **error)
{
    g_autoptr(Input) input = input_open(path, error);
    SourceKind kind;
    if (!input || !recognise(input, &kind))
        return input != NULL;
    ++*found;
    g_autoptr(GPtrArray) files = strings_new();
    strings_add(files, path);
    if (g_hash_table_add(search->seen, path_resolve(path, NULL)))
        add_source(search, kind, folder, files);
    return true;
}

/* Several files of JSON lines in one folder are trials of their own, named by file. */
static void name_by_files(GPtrArray *sources, guint first)
{
    guint count = 0;
    for (guint i = first; i < sources->len; i++)
        count += ((Source *)sources->pdata[i])->kind == SOURCE_FUZZTASTIC;
    for (guint i = first; count > 1 && i < sources->len; i++) {
        Source *source = sources->pdata[i];
        if (source->kind != SOURCE_FUZZTASTIC)
            continue;
        const char *name = path_name(source->files->pdata[0]);
        g_free(source->subject);
        source->subject = source->fuzzer;
        source->fuzzer = source->trial;
        source->trial = g_strndup(name, strcspn(name, "."));
    }
}

static bool search_folder(Search *search, const char *folder, GPtrArray *pending, size_t *found,
                          GError **error)
{
    /* What lies below, such as the fuzzer's own output, is the same trial. */
    if (settings_exist(folder)) {
        g_autoptr(Source) own = source_of_own_trial(folder, error);
        if (!own)
            return false;
        ++*found;
        if (g_hash_table_add(search->seen, path_resolve(folder, NULL)))
            g_ptr_array_add(search->sources, g_steal_pointer(&own));
        return true;
    }
    g_autoptr(GPtrArray) names = list_names(folder, error);
    g_autoptr(GPtrArray) reports = strings_new();
    for (guint i = 0; names && i < names->len; i++)
        if (fuzztastic_epoch(names->pdata[i]) >= 0)
            g_ptr_array_add(reports, g_build_filename(folder, names->pdata[i], NULL));
    if (reports->len) {
        ++*found;
        if (g_hash_table_add(search->seen, path_resolve(folder, NULL)))
            add_source(search, SOURCE_FUZZTASTIC, folder, reports);
        return true;
    }
    guint first = search->sources->len;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            !search_file(search, folder, path, found, error))
            return false;
        if (g_file_test(path, G_FILE_TEST_IS_DIR) && !text_in(names->pdata[i], INPUT_FOLDERS) &&
            !g_str_has_prefix(names->pdata[i], "crashes."))
            g_ptr_array_add(pending, g_steal_pointer(&path));
    }
    name_by_files(search->sources, first);
    return names != NULL;
}

static bool search_path(Search *search, const char *path, GError **error)
{
    size_t found = 0;
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(GPtrArray) pending = strings_new();
    g_autoptr(GHashTable) visited = string_map_new(NULL);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        strings_add(pending, path);
    else if (!search_file(search, parent, path, &found, error))
        return false;
    for (guint i = 0; i < pending->len; i++)
        if (g_hash_table_add(visited, path_resolve(pending->pdata[i], NULL)) &&
            !search_folder(search, pending->pdata[i], pending, &found, error))
            return false;
    if (!found)
        error_set(error, NO_CAMPAIGN,
                  "%s: holds no recorded campaign; expected FuzzTastic's reports, AFL's plot_data, "
                  "FuzzBench's data.csv, Magma's results or Green Fuzzing's fuzzer_cov_data.csv",
                  path);
    return found;
}

GPtrArray *sources_discover(const GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    g_autoptr(GHashTable) seen = string_map_new(NULL);
    g_autoptr(GHashTable) metadata = string_map_new(g_free);
    for (guint i = 0; i < paths->len; i++)
        if (!search_path(&(Search){sources, seen, metadata}, paths->pdata[i], error))
            return NULL;
    return g_steal_pointer(&sources);
}
