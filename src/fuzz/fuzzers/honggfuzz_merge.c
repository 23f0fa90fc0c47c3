/* honggfuzz -M leaves in a folder only what adds coverage, under names of its own. It names no
 * edges, so each run starts from the inputs that were useful before. */
#include "base/files.h"
#include "base/text.h"
#include "fuzz/fuzzers/merge.h"

#include <math.h>

static int minimize(const CorpusMerge *merge, const char *inputs, const char *crashes)
{
    const Fuzzer *fuzzer = merge->fuzzer;
    g_autofree char *limit_s = g_strdup_printf("%.0f", ceil(merge->limit_s));

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, fuzzer->words[0], "-M", "-n", "1", "-s", "-T", "-q", "-v", "-t",
                            limit_s, "-i", inputs, "-W", crashes, "--", NULL);
    g_strv_builder_addv(words, (const char **)fuzzer_target_words(fuzzer));

    g_auto(GStrv) argv = g_strv_builder_end(words);
    return merge_run(merge, argv, fuzzer->environment);
}

static GHashTable *digests_in(const char *folder)
{
    GHashTable *digests = string_map_new(NULL);
    g_autoptr(GPtrArray) paths = folder_glob(folder, "*");

    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GString) input = file_read(paths->pdata[i], NULL);
        if (input && input->len)
            g_hash_table_add(digests, text_digest(input->str, input->len));
    }
    return digests;
}

/* It tries the start of each input too, at every power of two, and may keep only that. Takes what
 * this input accounts for out of `left`. */
static bool claim(const CorpusMerge *merge, GHashTable *left, const char *path)
{
    g_autoptr(GString) input = file_read(path, NULL);
    if (input && merge->max_len)
        g_string_truncate(input, merge->max_len);

    bool has_any = false;

    for (size_t length = 1; input && length / 2 < input->len; length *= 2) {
        g_autofree char *digest = text_digest(input->str, MIN(length, input->len));
        if (g_hash_table_remove(left, digest))
            has_any = true;
    }
    return has_any;
}

void honggfuzz_merge(CorpusMerge *merge, const GPtrArray *paths, Gain *gains)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_extend(all, merge->useful, NULL, NULL);
    g_ptr_array_extend(all, (GPtrArray *)paths, NULL, NULL);

    g_autofree char *inputs = merge_copy_inputs(merge, "inputs", all);
    if (!inputs || minimize(merge, inputs, merge->scratch) != 0)
        return;

    g_autoptr(GHashTable) left = digests_in(inputs);
    for (guint i = 0; i < merge->useful->len; i++)
        claim(merge, left, merge->useful->pdata[i]);
    for (guint i = 0; i < paths->len; i++)
        gains[i].kind = claim(merge, left, paths->pdata[i]) ? GAIN_SOME : GAIN_NONE;

    /* What is left over stands for some input, so none is known to be useless. */
    for (guint i = 0; g_hash_table_size(left) && i < paths->len; i++)
        if (gains[i].kind == GAIN_NONE)
            gains[i].kind = GAIN_UNTRIED;

    g_autoptr(GPtrArray) crashes = folder_glob(merge->scratch, "SIG*");
    for (guint i = 0; i < crashes->len; i++)
        g_ptr_array_add(merge->strays,
                        file_read_or_empty(merge->scratch, path_name(crashes->pdata[i])));
}
