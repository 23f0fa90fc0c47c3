#include "cli/vpfeat/commands.h"
#include "features/catalogue.h"
#include "source/worker.h"

#include <stdio.h>

static bool run_features(Cli *cli, GError **error)
{
    if (!cli_parse(cli, &(Syntax){0}, error))
        return false;
    puts("| Feature | Meaning |\n|---|---|");
    for (size_t i = 0; i < n_features; i++)
        printf("| `%s` | %s |\n", feature_catalogue[i].name, feature_catalogue[i].meaning);
    return true;
}

int main(int argc, char **argv)
{
    static const Command commands[] = {
        {"extract", "DIR [-- COMPILER_FLAGS]", "Measure every function of a C or C++ project.",
         "vpfeat extract project/", run_extract},
        {"findings", "DIR [-- COMPILER_FLAGS]",
         "List what static analyzers flag, each finding with its function.",
         "vpfeat findings project/ --analyzers flawfinder,cppcheck", run_findings},
        {"label", "[TABLE]",
         "Mark the vulnerable functions of a table (default: features.csv), to train on it.",
         "vpfeat label features.csv --crashes crashes/", run_label},
        {"features", "", "List the features and what each means.", "vpfeat features", run_features},
    };
    if (argc == 2 && g_str_equal(argv[1], WORKER_ARGUMENT))
        return worker_serve();
    return cli_main("vpfeat", "Turn C source and analyzer reports into a table of features.",
                    commands, G_N_ELEMENTS(commands), argc, argv);
}
