#include "live/fuzzers.h"

#include "base/files.h"
#include "base/input.h"
#include "base/process.h"
#include "base/text.h"
#include "ir/binary.h"

#include <string.h>

#define AFL_FLAGS_WITH_VALUE "abBceEfFgGiIlLmMopPsStTVwx"

static void fuzzer_free(Fuzzer *fuzzer)
{
    g_free(fuzzer->folder);
    g_strfreev(fuzzer->target);
    g_free(fuzzer->output);
    g_free(fuzzer->corpus);
    g_free(fuzzer);
}

static Fuzzer *fuzzer_new(FuzzerKind kind, const char *const *target, const char *folder)
{
    Fuzzer *fuzzer = g_new(Fuzzer, 1);
    *fuzzer = (Fuzzer){kind, .folder = g_strdup(folder), .target = g_strdupv((char **)target)};
    g_free(fuzzer->target[0]);
    fuzzer->target[0] = program_path(target[0], folder);
    return fuzzer;
}

static Fuzzer *read_afl(const char *const *word, const char *folder)
{
    const char *output = NULL, *name = "default";
    for (word++; *word && **word == '-' && !g_str_equal(*word, "--"); word++) {
        const char *flag = *word + 1 + strcspn(*word + 1, AFL_FLAGS_WITH_VALUE);
        const char *value = !*flag || flag[1] || !word[1] ? flag + !!*flag : *++word;
        output = *flag == 'o' ? value : output;
        name = *flag == 'M' || *flag == 'S' ? value : name;
    }
    word += g_strcmp0(*word, "--") == 0;
    if (!output || !*word)
        return NULL;
    Fuzzer *fuzzer = fuzzer_new(FUZZER_AFL, word, folder);
    g_autofree char *instance = g_strdup_printf("%s/%.*s", output, (int)strcspn(name, ":"), name);
    fuzzer->output = g_canonicalize_filename(instance, folder);
    return fuzzer;
}

static Fuzzer *read_libfuzzer(const char *const *word, const char *folder)
{
    g_autofree char *program = program_path(*word, folder);
    if (!binary_has_runtime(program))
        return NULL;
    Fuzzer *fuzzer = fuzzer_new(FUZZER_LIBFUZZER, (const char *[]){*word, NULL}, folder);
    const char *prefix = "";
    for (word++; *word; word++) {
        if (g_str_has_prefix(*word, "-artifact_prefix="))
            prefix = strchr(*word, '=') + 1;
        if (**word != '-' && !fuzzer->corpus)
            fuzzer->corpus = g_canonicalize_filename(*word, folder);
    }
    fuzzer->output = *prefix == '/' ? g_strdup(prefix) : g_strconcat(folder, "/", prefix, NULL);
    return fuzzer;
}

static Fuzzer *recognise(const char *const *words, const char *folder)
{
    return g_str_has_prefix(path_name(*words), "afl-fuzz") ? read_afl(words, folder)
                                                           : read_libfuzzer(words, folder);
}

GPtrArray *fuzzers_of_command(const char *const *command)
{
    GPtrArray *fuzzers = g_ptr_array_new_with_free_func((GDestroyNotify)fuzzer_free);
    g_autofree char *folder = path_resolve(".", NULL);
    for (Fuzzer *fuzzer; *command && !fuzzers->len; command++)
        if ((fuzzer = recognise(command, folder)))
            g_ptr_array_add(fuzzers, fuzzer);
    return fuzzers;
}

static Fuzzer *recognise_process(GPid pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid),
                    *link = g_strdup_printf("/proc/%d/cwd", pid);
    g_autofree char *folder = g_file_read_link(link, NULL), *text = NULL;
    size_t length;
    if (!folder || !g_file_get_contents(path, &text, &length, NULL) || !length)
        return NULL;
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (char *word = text; word < text + length; word += strlen(word) + 1)
        g_ptr_array_add(words, word);
    g_ptr_array_add(words, NULL);
    return recognise((const char **)words->pdata, folder);
}

static void add_running(GPtrArray *fuzzers, Fuzzer *found, GPid pid)
{
    for (guint i = 0; i < fuzzers->len; i++) {
        Fuzzer *known = fuzzers->pdata[i];
        if (g_str_equal(known->output, found->output) &&
            (known->pid == pid || !process_is_alive(known->pid))) {
            known->pid = pid;
            fuzzer_free(found);
            return;
        }
    }
    found->pid = pid;
    g_ptr_array_add(fuzzers, found);
}

void fuzzers_find_running(GPtrArray *fuzzers, GPid ancestor)
{
    g_autoptr(GArray) pids = g_array_new(false, false, sizeof(GPid));
    process_add_children(pids, ancestor);
    for (guint i = 0; i < pids->len; i++) {
        GPid pid = g_array_index(pids, GPid, i);
        Fuzzer *found = recognise_process(pid);
        if (found)
            add_running(fuzzers, found, pid);
        else
            process_add_children(pids, pid);
    }
}

GPtrArray *afl_inputs(const char *instance, const char *glob)
{
    g_autofree char *pattern = g_strconcat(glob, "/id[:_]*", NULL);
    return folder_glob(instance, pattern);
}

/* AFL++ moves its crashes to crashes.<date> when it resumes. */
GPtrArray *fuzzer_crashes(const Fuzzer *fuzzer)
{
    if (fuzzer->kind == FUZZER_AFL)
        return afl_inputs(fuzzer->output, "crashes*");
    g_autofree char *folder = g_path_get_dirname(fuzzer->output);
    g_autofree char *pattern = g_strconcat(
        path_name(fuzzer->output), "{crash,leak}-????????????????????????????????????????", NULL);
    return folder_glob(folder, pattern);
}
