#include "fuzz/fuzzers/fuzzer.h"

#include "base/files.h"
#include "base/process.h"
#include "base/process_tree.h"
#include "base/text.h"

#include <string.h>

/* A fuzzer's text is a GVariant of its pid, output_is_unreadable, whether the environment is whole,
 * and then its folder, words and environment. The format converts the byte arrays to C strings. */
#define TEXT_TYPE "(ibbayaayaay)"
#define TEXT_FORMAT "(ibb^ay^aay^aay)"

/* What OSS-Fuzz allows one input. */
#define USUAL_TIMEOUT_S 25

const FuzzerKind *const fuzzer_kinds[] = {&aflpp_kind, &honggfuzz_kind, &libfuzzer_kind, NULL};

void announcement_clear(Announcement *announcement)
{
    g_free(announcement->name);
    g_free(announcement->report);
    if (announcement->input)
        g_string_free(announcement->input, true);
    *announcement = (Announcement){0};
}

void launch_add_option(const Launch *launch, const char *name, const char *flag,
                       GStrvBuilder *words)
{
    const char *value = g_hash_table_lookup(launch->options, name);
    if (value && !g_str_equal(value, "0"))
        g_strv_builder_add_many(words, flag, value, NULL);
}

double launch_timeout_s(const Launch *launch)
{
    const char *value = g_hash_table_lookup(launch->options, "timeout");
    double timeout_s;
    if (!value || !text_to_number(value, &timeout_s))
        return USUAL_TIMEOUT_S;

    return timeout_s >= 1 ? timeout_s : USUAL_TIMEOUT_S;
}

double launch_limit_s(const Launch *launch)
{
    double timeout_s = launch_timeout_s(launch);
    return launch->style.limit_s > 0 ? MIN(launch->style.limit_s, timeout_s) : timeout_s;
}

char *launch_artifacts_folder(const Launch *launch)
{
    char *folder = g_strdup_printf("%s/found%zu/", launch->work, launch->style.slot);
    g_mkdir_with_parents(folder, 0777);
    return folder;
}

/* Even a digest would let a weak password be guessed, so the words' values are left out. */
static char *key_of(const Fuzzer *fuzzer)
{
    g_auto(GStrv) words = g_strdupv(fuzzer->words);
    g_auto(GStrv) stored = environment_to_store(fuzzer->environment, NULL, words);

    g_autofree char *command = g_strjoinv("\n", words);
    const char *mirrored = g_environ_getenv(stored, ENV_TARGETS_FOLDER);
    g_autofree char *identity =
        g_strconcat(mirrored ? mirrored : fuzzer->folder, "\n", command, NULL);
    return text_digest(identity, strlen(identity));
}

Fuzzer *fuzzer_new(const char *const *words, const char *folder, GStrv environment)
{
    if (!*words)
        return NULL;

    g_autoptr(Fuzzer) fuzzer = g_new(Fuzzer, 1);
    *fuzzer = (Fuzzer){.words = g_strdupv((char **)words),
                       .folder = g_strdup(folder),
                       .environment = g_strdupv(environment)};
    g_free(fuzzer->words[0]);
    fuzzer->words[0] = program_path(words[0], folder, environment);

    for (const FuzzerKind *const *kind = fuzzer_kinds; *kind; kind++) {
        fuzzer->kind = *kind;
        if (!fuzzer->kind->recognise(fuzzer))
            continue;

        fuzzer->key = key_of(fuzzer);
        fuzzer->cuts_inputs_short = g_environ_getenv(environment, ENV_TIMEOUT) != NULL;

        /* A fleet gives each fuzzer a folder of its own. */
        if (g_environ_getenv(environment, ENV_TARGETS_FOLDER))
            fuzzer->ownership = OWNS_ALL;
        return g_steal_pointer(&fuzzer);
    }
    return NULL;
}

Fuzzer *fuzzer_of_process(GPid pid)
{
    g_auto(GStrv) words = process_strings(pid, "cmdline");
    g_auto(GStrv) environment = process_strings(pid, "environ");
    g_autofree char *folder = process_link(pid, "cwd");
    if (!words || !environment || !*environment || !folder)
        return NULL;

    Fuzzer *fuzzer = fuzzer_new((const char **)words, folder, environment);
    if (fuzzer)
        fuzzer->pid = pid;
    return fuzzer;
}

void fuzzer_free(Fuzzer *fuzzer)
{
    if (!fuzzer)
        return;

    g_free(fuzzer->key);
    g_strfreev(fuzzer->words);
    g_free(fuzzer->folder);
    g_strfreev(fuzzer->environment);
    g_free(fuzzer->target);
    g_free(fuzzer->output);
    g_free(fuzzer);
}

char **fuzzer_target_words(const Fuzzer *fuzzer)
{
    char **word = fuzzer->words;
    while (*word && !g_str_equal(*word, "--"))
        word++;
    return *word ? word + 1 : word;
}

char *fuzzer_to_text(const Fuzzer *fuzzer, bool is_stored)
{
    g_auto(GStrv) ours = g_get_environ();
    g_auto(GStrv) words = g_strdupv(fuzzer->words);
    g_auto(GStrv) settings = is_stored ? environment_to_store(fuzzer->environment, ours, words)
                                       : g_strdupv(fuzzer->environment);
    GPid pid = is_stored ? 0 : fuzzer->pid;
    gboolean is_whole = !is_stored;

    g_autoptr(GVariant) value = g_variant_ref_sink(g_variant_new(
        TEXT_FORMAT, pid, fuzzer->output_is_unreadable, is_whole, fuzzer->folder, words, settings));
    return g_variant_print(value, false);
}

Fuzzer *fuzzer_from_text(const char *text)
{
    g_autoptr(GVariant) value = g_variant_parse(G_VARIANT_TYPE(TEXT_TYPE), text, NULL, NULL, NULL);
    if (!value)
        return NULL;

    GPid pid;
    gboolean output_is_unreadable, is_whole;
    g_autofree char *folder = NULL;
    g_auto(GStrv) words = NULL;
    g_auto(GStrv) settings = NULL;
    g_variant_get(value, TEXT_FORMAT, &pid, &output_is_unreadable, &is_whole, &folder, &words,
                  &settings);
    if (!g_path_is_absolute(folder))
        return NULL;

    g_auto(GStrv) environment = NULL;
    if (is_whole)
        environment = g_strdupv(settings);
    else
        environment = environment_with(g_get_environ(), settings);

    Fuzzer *fuzzer = fuzzer_new((const char **)words, folder, environment);
    if (!fuzzer)
        return NULL;

    fuzzer->pid = pid;
    fuzzer->output_is_unreadable = output_is_unreadable;
    if (output_is_unreadable)
        fuzzer->ownership = OWNS_ALL;
    return fuzzer;
}

char *fuzzer_withheld(const Fuzzer *fuzzer)
{
    g_auto(GStrv) ours = g_get_environ();
    g_auto(GStrv) words = g_strdupv(fuzzer->words);
    g_auto(GStrv) stored = environment_to_store(fuzzer->environment, ours, words);

    const char *names = g_environ_getenv(stored, ENV_WITHHELD);
    return g_strdup(names ? names : "");
}

bool fuzzer_lacks_values(const Fuzzer *fuzzer)
{
    return g_environ_getenv(fuzzer->environment, ENV_WITHHELD) != NULL;
}

GPtrArray *fuzzers_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)fuzzer_free);
}

GPtrArray *fuzzers_of_command(const FuzzCommand *command)
{
    GPtrArray *fuzzers = fuzzers_new();
    g_auto(GStrv) environment = g_strdupv(command->environment);
    bool follows_env = false;

    /* Wrappers such as nice or timeout come first, and env sets variables. */
    for (const char *const *word = command->words; *word && !fuzzers->len; word++) {
        Fuzzer *fuzzer = fuzzer_new(word, command->folder, environment);
        if (fuzzer)
            g_ptr_array_add(fuzzers, fuzzer);
        else if (follows_env && **word != '-')
            environment = environment_with(environment, (char *[]){(char *)*word, NULL});

        if (g_str_equal(path_name(*word), "env"))
            follows_env = true;
    }
    return fuzzers;
}

GStrv fuzzer_complete_command(const Fuzzer *fuzzer, const char *const *command,
                              const CommandNeeds *needs)
{
    guint wrapper_words = g_strv_length((char **)command) - g_strv_length(fuzzer->words);
    GPtrArray *words = g_ptr_array_new();
    for (guint i = wrapper_words; command[i]; i++)
        strings_add(words, command[i]);

    if (fuzzer->kind->complete_command)
        fuzzer->kind->complete_command(fuzzer, needs, words);

    for (guint i = 0; i < wrapper_words; i++)
        g_ptr_array_insert(words, (gint)i, g_strdup(command[i]));
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, false);
}

void fuzzers_repair_output(const GPtrArray *fuzzers)
{
    for (guint i = 0; i < fuzzers->len; i++) {
        const Fuzzer *fuzzer = fuzzers->pdata[i];
        if (fuzzer->kind->repair_output)
            fuzzer->kind->repair_output(fuzzer);
    }
}

void fuzzers_add(GPtrArray *fuzzers, Fuzzer *fuzzer)
{
    for (guint i = 0; i < fuzzers->len; i++) {
        Fuzzer *known = fuzzers->pdata[i];
        if (!g_str_equal(known->key, fuzzer->key))
            continue;

        if (known->pid == fuzzer->pid || !process_is_alive(known->pid)) {
            fuzzer_free(known);
            fuzzers->pdata[i] = fuzzer;
            return;
        }
    }

    g_ptr_array_add(fuzzers, fuzzer);
}

const Fuzzer *fuzzers_find(const GPtrArray *fuzzers, const char *key)
{
    for (guint i = 0; i < fuzzers->len; i++) {
        const Fuzzer *fuzzer = fuzzers->pdata[i];
        if (g_str_equal(fuzzer->key, key))
            return fuzzer;
    }
    return NULL;
}
