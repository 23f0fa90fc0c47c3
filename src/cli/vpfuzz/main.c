#include "cli/vpfuzz/commands.h"
#include "ir/compile.h"

bool run_cc(Cli *cli, GError **error)
{
    /* Every word after the compiler's name is the compiler's. */
    if (!*cli->typed || **cli->typed == '-')
        return cli_parse(cli, &(Syntax){0}, error) &&
               misuse(error, "name the compiler, as in: vpfuzz cc afl-clang-fast -c a.c");
    return compile_with_probes((const char **)cli->typed, &cli->status, cli->warnings, error);
}

int main(int argc, char **argv)
{
    static const Command commands[] = {
        {"fleet", "TARGET_OR_FOLDER... -o FLEET_DIR --budget DURATION",
         "Share one CPU budget among many fuzz targets, and report their bugs.",
         "vpfuzz fleet fuzzers/ -o fleet --budget 16h", run_fleet},
        {"run", "-o CAMPAIGN_DIR -- FUZZER_COMMAND...",
         "Run AFL++, libFuzzer or honggfuzz, record its coverage, and stop it when that saturates.",
         "vpfuzz run -o campaign --window 2h -- afl-fuzz -i seeds -o out -- ./target", run_run},
        {"cc", "COMPILER ARGS...",
         "Add probes, for exact counts and for directing; use it as CC=\"vpfuzz cc "
         "afl-clang-fast\".",
         "vpfuzz cc afl-clang-fast -fsanitize=address,fuzzer harness.c -o target", run_cc},
        {"status", "PATH", "Show how a campaign stands, or a fleet, or a folder of campaigns.",
         "vpfuzz status campaign --json", run_status},
        {"import", "FOLDER -o CAMPAIGN_DIR -- TARGET_COMMAND...",
         "Turn AFL++'s output, or any corpus folder, into a campaign folder.",
         "vpfuzz import out -o imported -- ./target @@", run_import},
        {"targets", "BINARY",
         "Map findings, predictions or a crash to the blocks that vpfuzz run --targets steers at.",
         "vpfuzz targets target --findings findings.csv", run_targets},
    };
    return cli_main("vpfuzz", "Supervise live fuzzing: one campaign, or a fleet of them.", commands,
                    G_N_ELEMENTS(commands), argc, argv);
}
