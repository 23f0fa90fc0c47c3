#include "predict/features/analyzers.h"

#include "base/text.h"
#include "predict/source/flags.h"

static void add_words(GPtrArray *argv, const char *words)
{
    g_ptr_array_extend_and_steal(argv, flags_split(words));
}

/* It selects findings with the flags that Green Fuzzing's authors used. */
static void flawfinder_arguments(GPtrArray *argv, const Unit *unit G_GNUC_UNUSED,
                                 const char *report_path G_GNUC_UNUSED)
{
    add_words(argv, "--csv --dataonly --neverignore --minlevel=2 --falsepositive --allowlink --");
}

/* A departure from Green Fuzzing: its --force tries every #if, at over 20 times the cost. We check
 * the configuration that was parsed. Any -D makes Cppcheck keep to one. */
static void cppcheck_arguments(GPtrArray *argv, const Unit *unit, const char *report_path)
{
    add_words(argv, "--xml --quiet --enable=warning -D__linux__");
    g_ptr_array_add(argv, g_strconcat("--output-file=", report_path, NULL));

    for (guint i = 0; i < unit->flags->len; i++) {
        const char *flag = unit->flags->pdata[i];
        const char *folder = flag_include_folder(flag);

        if (folder && !g_str_has_prefix(folder, "/usr/include"))
            g_ptr_array_add(argv, g_strconcat("-I", folder, NULL));
        else if (g_str_has_prefix(flag, "-D") || g_str_has_prefix(flag, "-U"))
            strings_add(argv, flag);
        else if (g_str_has_prefix(flag, "-include"))
            g_ptr_array_add(argv, g_strconcat("--include=", flag_path(flag), NULL));
    }
}

static void clang_arguments(GPtrArray *argv, const Unit *unit, const char *report_path)
{
    add_words(argv, "--analyze --analyzer-output sarif -fno-crash-diagnostics -o");
    strings_add(argv, report_path);

    g_autoptr(GPtrArray) flags = g_ptr_array_new();
    g_ptr_array_extend(flags, unit->flags, NULL, NULL);
    g_ptr_array_add(flags, NULL);
    g_ptr_array_extend_and_steal(argv,
                                 flags_for_clang((const char **)flags->pdata, unit->file, false));
}

static const Analyzer known_analyzers[] = {
    {
        .name = "flawfinder",
        .package = "flawfinder",
        .programs = {"flawfinder"},
        .reads_units = false,
        .add_arguments = flawfinder_arguments,
    },
    {
        .name = "cppcheck",
        .package = "cppcheck",
        .programs = {"cppcheck"},
        .reads_units = true,
        .add_arguments = cppcheck_arguments,
    },
    {
        .name = "clang",
        .package = "clang-" CLANG_VERSION,
        .programs = {"clang-" CLANG_VERSION, "clang"},
        .reads_units = true,
        .add_arguments = clang_arguments,
    },
};

char *analyzer_find_program(const Analyzer *analyzer)
{
    for (size_t i = 0; analyzer->programs[i]; i++) {
        char *path = g_find_program_in_path(analyzer->programs[i]);
        if (path)
            return path;
    }
    return NULL;
}

static bool check_names(const char *words, GError **error)
{
    g_auto(GStrv) names = g_strsplit(words, " ", -1);

    for (size_t i = 0; names[i]; i++)
        if (*names[i] && !text_is_one_of(names[i], "flawfinder cppcheck clang all none"))
            return misuse(
                error,
                "--analyzers: expected flawfinder, cppcheck, clang, all or none; got '%s'. "
                "Pass other tools' results with --report",
                names[i]);
    return true;
}

GPtrArray *analyzers_choose(const char *list, GError **error)
{
    g_autofree char *words = g_ascii_strdown(list ? list : "flawfinder", -1);
    g_strdelimit(words, ",", ' ');
    if (!check_names(words, error))
        return NULL;

    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(known_analyzers); i++) {
        const Analyzer *analyzer = &known_analyzers[i];
        if (!text_is_one_of(analyzer->name, words) && !text_is_one_of("all", words))
            continue;

        g_autofree char *program = analyzer_find_program(analyzer);
        if (program)
            g_ptr_array_add(chosen, (void *)analyzer);
        else if (list)
            return fail_null(error, "--analyzers: %s is not installed; on Debian, apt install %s",
                             analyzer->name, analyzer->package);
    }
    return g_steal_pointer(&chosen);
}
