#include "predict/source/preamble.h"

#include "base/files.h"
#include "base/text.h"
#include "predict/source/flags.h"
#include "predict/source/header_graph.h"
#include "predict/source/inputs.h"
#include "predict/source/opening.h"

#include <unistd.h>

/* It is built after so many samples, and again whenever their number has grown by the factor. */
#define FIRST_BUILD_SAMPLES 3
#define SAMPLE_GROWTH 4

/* A build pays only if there are this many times more units in all than it takes as samples. */
#define MIN_UNITS_PER_SAMPLE 4

/* A header goes into the preamble when the samples include it this often. */
#define MIN_INCLUDE_COUNT 2

#define MAX_BUILD_ATTEMPTS 3

/* A miss costs somewhat more than a hit saves. The allowance forgives a bad start. */
#define MISS_COST 3
#define HIT_SAVING 2
#define COST_ALLOWANCE 6

struct Preamble {
    char *root;
    char *source_path, *compiled_path;
    GStrv flags;
    size_t units_left;

    /* How the sampled units begin. */
    size_t samples;
    GHashTable *defines, *first_includes, *includes; /* tallies */
    GPtrArray *include_order;

    size_t next_build_samples;
    bool is_build_due;
    size_t restarts;

    /* The current build. */
    HeaderGraph *graph; /* NULL when there is none */
    char *built_defines;
    GPtrArray *inputs;
    size_t hits, misses;
};

Preamble *preamble_new(const char *root, const char *scratch, const char *const *flags,
                       size_t units)
{
    static unsigned serial;
    char *source_path = g_strdup_printf("%s/.preamble-%d-%u.h", scratch, getpid(), serial);
    serial++;

    Preamble *preamble = g_new(Preamble, 1);
    *preamble = (Preamble){
        .root = g_strdup(root),
        .source_path = source_path,
        .compiled_path = g_strconcat(source_path, ".ast", NULL),
        .flags = g_strdupv((char **)flags),
        .units_left = units,
        .defines = string_map_new(NULL),
        .first_includes = string_map_new(NULL),
        .includes = string_map_new(NULL),
        .include_order = strings_new(),
        .next_build_samples = FIRST_BUILD_SAMPLES,
        .inputs = strings_new(),
    };
    return preamble;
}

void preamble_free(Preamble *preamble)
{
    if (!preamble)
        return;

    unlink(preamble->compiled_path);

    g_free(preamble->root);
    g_free(preamble->source_path);
    g_free(preamble->compiled_path);
    g_strfreev(preamble->flags);
    g_hash_table_unref(preamble->defines);
    g_hash_table_unref(preamble->first_includes);
    g_hash_table_unref(preamble->includes);
    g_ptr_array_unref(preamble->include_order);
    header_graph_free(preamble->graph);
    g_free(preamble->built_defines);
    g_ptr_array_unref(preamble->inputs);
    g_free(preamble);
}

/* Only C files use a preamble, so any C file's name gives the same arguments. */
static GPtrArray *clang_args(const Preamble *preamble)
{
    GPtrArray *args = flags_for_clang((const char **)preamble->flags, "a.c", false);
    strings_add(args, "-resource-dir=" CLANG_RESOURCE_DIR);
    return args;
}

static CXTranslationUnit parse(CXIndex index, const char *path, const GPtrArray *args,
                               unsigned extra_options)
{
    unsigned options = CXTranslationUnit_KeepGoing | CXTranslationUnit_DetailedPreprocessingRecord;
    return clang_parseTranslationUnit(index, path, (const char **)args->pdata, (int)args->len, NULL,
                                      0, options | extra_options);
}

static CXTranslationUnit parse_preamble_source(const Preamble *preamble, CXIndex index)
{
    g_autoptr(GPtrArray) args = clang_args(preamble);
    return parse(index, preamble->source_path, args,
                 CXTranslationUnit_Incomplete | CXTranslationUnit_ForSerialization);
}

static CXTranslationUnit parse_with_preamble(const Preamble *preamble, CXIndex index,
                                             const char *path)
{
    g_autoptr(GPtrArray) args = clang_args(preamble);
    strings_add(args, "-include-pch");
    strings_add(args, preamble->compiled_path);

    return parse(index, path, args, CXTranslationUnit_None);
}

static char *most_common(GHashTable *tally)
{
    g_autoptr(GPtrArray) ranking = tally_ranking(tally);
    return g_strdup(ranking->len ? ranking->pdata[0] : "");
}

/* The #include lines of the preamble: the most common first one, and then all that recur. */
static GPtrArray *common_includes(const Preamble *preamble)
{
    GPtrArray *lines = strings_new();
    char *first = most_common(preamble->first_includes);
    g_ptr_array_add(lines, first);

    for (guint i = 0; i < preamble->include_order->len; i++) {
        const char *line = preamble->include_order->pdata[i];
        if (tally_get(preamble->includes, line) >= MIN_INCLUDE_COUNT && !g_str_equal(line, first))
            strings_add(lines, line);
    }
    return lines;
}

/* A header with functions stays out, since each unit measures those for itself. Returns whether any
 * line was dropped. */
static bool drop_includes_with_code(GPtrArray *lines, const HeaderGraph *graph)
{
    guint old_count = lines->len;

    for (guint i = old_count; i-- > 0;)
        if (header_graph_has_code(graph, i))
            g_ptr_array_remove_index(lines, i);
    return lines->len < old_count;
}

static bool write_source(const Preamble *preamble, const GPtrArray *lines)
{
    g_autoptr(GString) text = g_string_new(preamble->built_defines);
    for (guint i = 0; i < lines->len; i++)
        g_string_append(text, lines->pdata[i]);

    return file_overwrite(preamble->source_path, text->str, text->len, NULL);
}

typedef enum {
    BUILD_DONE,
    BUILD_FAILED,
    BUILD_RETRY /* some lines were dropped, and those that are left may do */
} BuildOutcome;

static BuildOutcome check_and_save(Preamble *preamble, CXTranslationUnit parsed, GPtrArray *lines)
{
    g_autoptr(Diagnosis) diagnosis = diagnosis_new(parsed);
    if (diagnosis->errors)
        return BUILD_FAILED;

    g_autoptr(HeaderGraph) graph = header_graph_new(parsed, preamble->root);
    if (drop_includes_with_code(lines, graph))
        return BUILD_RETRY;

    if (clang_saveTranslationUnit(parsed, preamble->compiled_path, 0) != CXSaveError_None)
        return BUILD_FAILED;
    preamble->graph = g_steal_pointer(&graph);

    /* The preamble's own source is a scratch file, on which no cached result may depend. */
    GPtrArray *inputs = preamble->inputs;
    inputs_list(parsed, diagnosis, preamble->root, (const char **)preamble->flags, inputs);
    g_ptr_array_remove_index(inputs, strings_find(inputs, preamble->source_path));
    return BUILD_DONE;
}

static BuildOutcome try_build(Preamble *preamble, CXIndex index, GPtrArray *lines)
{
    if (!lines->len)
        return BUILD_FAILED;
    if (!write_source(preamble, lines))
        return BUILD_FAILED;

    CXTranslationUnit parsed = parse_preamble_source(preamble, index);
    if (!parsed)
        return BUILD_FAILED;

    BuildOutcome outcome = check_and_save(preamble, parsed, lines);
    clang_disposeTranslationUnit(parsed);
    return outcome;
}

static void build(Preamble *preamble, CXIndex index)
{
    g_clear_pointer(&preamble->graph, header_graph_free);
    g_ptr_array_set_size(preamble->inputs, 0);
    preamble->is_build_due = false;
    preamble->hits = 0;
    preamble->misses = 0;

    g_free(preamble->built_defines);
    preamble->built_defines = most_common(preamble->defines);

    g_autoptr(GPtrArray) lines = common_includes(preamble);
    for (int attempt = 0; attempt < MAX_BUILD_ATTEMPTS; attempt++)
        if (try_build(preamble, index, lines) != BUILD_RETRY)
            return;
}

/* Would the unit have been read the same without the preamble? */
static bool fits(const Preamble *preamble, CXTranslationUnit parsed)
{
    if (!parsed)
        return false;

    g_autoptr(Diagnosis) diagnosis = diagnosis_new(parsed);
    if (diagnosis->errors)
        return false;

    g_autoptr(Opening) opening = opening_read(parsed);
    if (!g_str_equal(opening->defines->str, preamble->built_defines))
        return false;

    return header_graph_fits(preamble->graph, parsed);
}

/* Files that are neighbours by name tend to begin alike, so the next ones may do better. Each
 * restart waits for twice as many samples: an exponential backoff. */
static void start_over(Preamble *preamble)
{
    g_clear_pointer(&preamble->graph, header_graph_free);
    g_hash_table_remove_all(preamble->defines);
    g_hash_table_remove_all(preamble->first_includes);
    g_hash_table_remove_all(preamble->includes);
    g_ptr_array_set_size(preamble->include_order, 0);
    preamble->samples = 0;

    preamble->restarts++;
    preamble->next_build_samples = (size_t)FIRST_BUILD_SAMPLES << preamble->restarts;
}

CXTranslationUnit preamble_parse(Preamble *preamble, CXIndex index, const char *path)
{
    if (preamble->units_left)
        preamble->units_left--;

    if (preamble->is_build_due)
        build(preamble, index);
    if (!preamble->graph)
        return NULL;

    CXTranslationUnit parsed = parse_with_preamble(preamble, index, path);
    if (fits(preamble, parsed)) {
        preamble->hits++;
        return parsed;
    }

    preamble->misses++;
    clang_disposeTranslationUnit(parsed);

    if (MISS_COST * preamble->misses > HIT_SAVING * preamble->hits + COST_ALLOWANCE)
        start_over(preamble);
    return NULL;
}

const GPtrArray *preamble_inputs(const Preamble *preamble)
{
    return preamble->inputs;
}

/* In the common order, a new include goes before all those that follow it in this unit. */
static void add_includes(Preamble *preamble, const GPtrArray *includes)
{
    GPtrArray *order = preamble->include_order;
    int position = (int)order->len;

    for (guint i = includes->len; i-- > 0;) {
        const char *line = includes->pdata[i];
        size_t count = tally_add(preamble->includes, line, 1);
        if (count == 1)
            g_ptr_array_insert(order, position, g_strdup(line));

        int own_position = strings_find(order, line);
        position = MIN(position, own_position);
    }
}

void preamble_learn(Preamble *preamble, CXTranslationUnit parsed)
{
    /* Another build would come too late to pay. */
    size_t units = preamble->units_left + preamble->samples;
    if (units < MIN_UNITS_PER_SAMPLE * preamble->next_build_samples)
        return;

    g_autoptr(Opening) opening = opening_read(parsed);
    if (!opening->includes->len)
        return;

    tally_add(preamble->defines, opening->defines->str, 1);
    tally_add(preamble->first_includes, opening->includes->pdata[0], 1);
    add_includes(preamble, opening->includes);
    preamble->samples++;

    if (preamble->samples == preamble->next_build_samples) {
        preamble->is_build_due = true;
        preamble->next_build_samples *= SAMPLE_GROWTH;
    }
}
