#include "source/preamble.h"

#include "base/files.h"
#include "base/text.h"
#include "source/flags.h"
#include "source/header_graph.h"
#include "source/inputs.h"
#include "source/opening.h"

#include <unistd.h>

/* It is built after so many units, and again whenever that number has grown by the factor. */
#define FIRST_SAMPLE 3
#define SAMPLE_GROWTH 4
#define MAX_ATTEMPTS 3

struct Preamble {
    char *root, *source, *compiled;
    GStrv flags;
    size_t units; /* that are still to come */
    size_t samples, next_sample, hits, misses, restarts;
    bool is_due;

    GHashTable *defines, *firsts, *includes; /* tallies */
    GPtrArray *order;                        /* of the includes */

    HeaderGraph *graph; /* NULL unless it is built */
    char *built_defines;
    GPtrArray *inputs;
};

Preamble *preamble_new(const char *root, const char *scratch, const char *const *flags,
                       size_t units)
{
    static unsigned made;
    Preamble *preamble = g_new(Preamble, 1);
    *preamble =
        (Preamble){.root = g_strdup(root),
                   .source = g_strdup_printf("%s/.preamble-%d-%u.h", scratch, getpid(), made++),
                   .flags = g_strdupv((char **)flags),
                   .units = units,
                   .next_sample = FIRST_SAMPLE,
                   .defines = string_map_new(NULL),
                   .firsts = string_map_new(NULL),
                   .includes = string_map_new(NULL),
                   .order = strings_new(),
                   .inputs = strings_new()};
    preamble->compiled = g_strconcat(preamble->source, ".ast", NULL);
    return preamble;
}

void preamble_free(Preamble *preamble)
{
    unlink(preamble->compiled);
    g_free(preamble->root);
    g_free(preamble->source);
    g_free(preamble->compiled);
    g_strfreev(preamble->flags);
    g_hash_table_unref(preamble->defines);
    g_hash_table_unref(preamble->firsts);
    g_hash_table_unref(preamble->includes);
    g_ptr_array_unref(preamble->order);
    header_graph_free(preamble->graph);
    g_free(preamble->built_defines);
    g_ptr_array_unref(preamble->inputs);
    g_free(preamble);
}

static CXTranslationUnit parse(const Preamble *preamble, CXIndex index, const char *path)
{
    bool is_own = path == preamble->source;
    g_autoptr(GPtrArray) args = flags_for_clang((const char **)preamble->flags, "a.c", false);
    strings_add(args, "-resource-dir=" CLANG_RESOURCE_DIR);
    if (!is_own) {
        strings_add(args, "-include-pch");
        strings_add(args, preamble->compiled);
    }

    unsigned options = CXTranslationUnit_KeepGoing | CXTranslationUnit_DetailedPreprocessingRecord;
    if (is_own)
        options |= CXTranslationUnit_Incomplete | CXTranslationUnit_ForSerialization;
    return clang_parseTranslationUnit(index, path, (const char **)args->pdata, (int)args->len, NULL,
                                      0, options);
}

static char *commonest(GHashTable *tally)
{
    g_autoptr(GPtrArray) ranking = tally_ranking(tally);
    return g_strdup(ranking->len ? ranking->pdata[0] : "");
}

static GPtrArray *common_includes(const Preamble *preamble)
{
    GPtrArray *lines = strings_new();
    g_ptr_array_add(lines, commonest(preamble->firsts));

    for (guint i = 0; i < preamble->order->len; i++) {
        const char *line = preamble->order->pdata[i];
        if (tally_get(preamble->includes, line) >= 2 && !g_str_equal(line, lines->pdata[0]))
            strings_add(lines, line);
    }
    return lines;
}

/* A header with functions stays out, since each unit measures those for itself. */
static bool drop_code(GPtrArray *lines, const HeaderGraph *graph)
{
    guint before = lines->len;
    for (guint i = before; i-- > 0;)
        if (header_graph_has_code(graph, i))
            g_ptr_array_remove_index(lines, i);
    return lines->len < before;
}

/* False when another attempt, with the lines that are left, may succeed. */
static bool try_build(Preamble *preamble, CXIndex index, GPtrArray *lines)
{
    g_autoptr(GString) text = g_string_new(preamble->built_defines);
    for (guint i = 0; i < lines->len; i++)
        g_string_append(text, lines->pdata[i]);
    if (!lines->len || !file_overwrite(preamble->source, text->str, text->len, NULL))
        return true;

    CXTranslationUnit parsed = parse(preamble, index, preamble->source);
    g_autoptr(Diagnosis) diagnosis = diagnose(parsed);
    g_autoptr(HeaderGraph) graph =
        parsed && !diagnosis->errors ? header_graph_new(parsed, preamble->root) : NULL;
    bool has_code = graph && drop_code(lines, graph);

    if (graph && !has_code && clang_saveTranslationUnit(parsed, preamble->compiled, 0) == 0) {
        preamble->graph = g_steal_pointer(&graph);
        inputs_list(parsed, diagnosis, preamble->root, (const char **)preamble->flags,
                    preamble->inputs);
        g_ptr_array_remove_index(preamble->inputs,
                                 strings_find(preamble->inputs, preamble->source));
    }
    clang_disposeTranslationUnit(parsed);
    return !has_code;
}

static void build(Preamble *preamble, CXIndex index)
{
    g_clear_pointer(&preamble->graph, header_graph_free);
    g_ptr_array_set_size(preamble->inputs, 0);
    g_free(preamble->built_defines);
    preamble->built_defines = commonest(preamble->defines);
    preamble->is_due = false;
    preamble->hits = preamble->misses = 0;

    g_autoptr(GPtrArray) lines = common_includes(preamble);
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++)
        if (try_build(preamble, index, lines))
            return;
}

static bool fits(const Preamble *preamble, CXTranslationUnit parsed)
{
    g_autoptr(Diagnosis) diagnosis = diagnose(parsed);
    if (!parsed || diagnosis->errors)
        return false;

    g_autoptr(Opening) opening = opening_read(parsed);
    return g_str_equal(opening->defines->str, preamble->built_defines) &&
           header_graph_fits(preamble->graph, parsed);
}

/* Files that are neighbours by name tend to begin alike, so the next ones may do better. */
static void start_over(Preamble *preamble)
{
    g_clear_pointer(&preamble->graph, header_graph_free);
    g_hash_table_remove_all(preamble->defines);
    g_hash_table_remove_all(preamble->firsts);
    g_hash_table_remove_all(preamble->includes);
    g_ptr_array_set_size(preamble->order, 0);

    preamble->samples = 0;
    preamble->next_sample = (size_t)FIRST_SAMPLE << ++preamble->restarts;
}

CXTranslationUnit preamble_parse(Preamble *preamble, CXIndex index, const char *path)
{
    preamble->units -= preamble->units > 0;
    if (preamble->is_due)
        build(preamble, index);

    if (!preamble->graph)
        return NULL;

    CXTranslationUnit parsed = parse(preamble, index, path);
    if (fits(preamble, parsed)) {
        preamble->hits++;
        return parsed;
    }

    preamble->misses++;
    clang_disposeTranslationUnit(parsed);

    /* A miss costs somewhat more than a hit saves. */
    if (3 * preamble->misses > 2 * preamble->hits + 6)
        start_over(preamble);
    return NULL;
}

const GPtrArray *preamble_inputs(const Preamble *preamble)
{
    return preamble->inputs;
}

/* A new one goes before those that follow it in this unit. */
static void add_includes(Preamble *preamble, const GPtrArray *includes)
{
    int before = (int)preamble->order->len;

    for (guint i = includes->len; i-- > 0;) {
        const char *line = includes->pdata[i];
        if (tally_add(preamble->includes, line, 1) == 1)
            g_ptr_array_insert(preamble->order, before, g_strdup(line));
        before = MIN(before, strings_find(preamble->order, line));
    }
}

void preamble_learn(Preamble *preamble, CXTranslationUnit parsed)
{
    /* Another build would come too late to pay. */
    if (preamble->units + preamble->samples < 4 * preamble->next_sample)
        return;

    g_autoptr(Opening) opening = opening_read(parsed);
    if (!opening->includes->len)
        return;

    tally_add(preamble->defines, opening->defines->str, 1);
    tally_add(preamble->firsts, opening->includes->pdata[0], 1);
    add_includes(preamble, opening->includes);

    if (++preamble->samples == preamble->next_sample) {
        preamble->is_due = true;
        preamble->next_sample *= SAMPLE_GROWTH;
    }
}
