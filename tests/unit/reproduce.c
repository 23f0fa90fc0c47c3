/* Rerunning an artifact loses nothing when it is cut off. */
#include "fuzz/bugs/reproduce.h"
#include "base/files.h"
#include "base/scratch.h"
#include "base/text.h"
#include "fuzz/bugs/artifact_files.h"

#define ID "0123456789abcdef"

static Invocation *crashing_invocation(const Fuzzer *fuzzer, size_t number)
{
    if (number > 0)
        return NULL;

    Invocation *invocation = invocation_new(fuzzer->folder, fuzzer->environment);
    strings_add(invocation->words, "/bin/sh");
    strings_add(invocation->words, "-c");
    strings_add(invocation->words, "kill -SEGV $$");
    return invocation;
}

static Artifact *unclaimed_artifact(void)
{
    Artifact *artifact = artifact_new(ARTIFACT_CRASH, ID);
    artifact->is_claimed = false;
    return artifact;
}

static void a_claim_that_misses_the_journal_is_made_again(void)
{
    g_autoptr(Scratch) campaign = scratch_new(NULL);
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_autoptr(Symbolizer) symbolizer = symbolizer_new();
    const FuzzerKind kind = {.invocation = crashing_invocation};
    Fuzzer fuzzer = {.kind = &kind, .folder = scratch->path, .environment = (char *[]){NULL}};
    g_autoptr(GPtrArray) fuzzers = g_ptr_array_new();
    g_ptr_array_add(fuzzers, &fuzzer);

    g_autoptr(Artifact) first = unclaimed_artifact();
    g_autoptr(GString) input = g_string_new("X");
    g_assert_true(store_input(campaign->path, first, input, NULL));

    /* A journal that cannot be written stands for a kill just before it is. */
    g_autofree char *nowhere = g_build_filename(campaign->path, "nowhere", "1", NULL);
    ReproduceOptions options = {.campaign = campaign->path,
                                .instance = nowhere,
                                .scratch = scratch->path,
                                .limit_s = 60,
                                .symbolizer = symbolizer};
    g_assert_false(reproduce_artifact(&options, first, fuzzers, NULL));

    g_autoptr(Artifact) again = unclaimed_artifact();
    options.instance = NULL;
    g_assert_true(reproduce_artifact(&options, again, fuzzers, NULL));
    g_assert_cmpint(again->repeat, ==, REPEAT_YES);
    g_assert_true(again->is_claimed);
    g_assert_true(file_exists_below(campaign->path, "inputs/" ID));
    g_assert_false(file_exists_below(campaign->path, UNCLAIMED_FOLDER "/" ID));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/reproduce/cut-off", a_claim_that_misses_the_journal_is_made_again);
    return g_test_run();
}
