#include "cli/dispatch.h"
#include "cli/stopsim/commands.h"

#include <gsl/gsl_errno.h>

static const Command commands[] = {
    {.name = "replay",
     .operands = "PATH...",
     .summary =
         "Show what stopping at saturation would have saved and missed in recorded campaigns.",
     .example = "stopsim replay fuzztastic_data/ --window 2h,4h",
     .run = run_replay},
    {.name = "forecast",
     .operands = "PATH...",
     .summary = "Say how many new bugs more fuzzing would find.",
     .example = "stopsim forecast fuzztastic_data/ --ahead 8h",
     .run = run_forecast},
    {.name = "fit",
     .operands = "PATH...",
     .summary = "Fit a forecast to your own campaigns, in place of the bundled one.",
     .example = "stopsim fit fuzztastic_data/ -o forecast.json",
     .run = run_fit},
    {.name = "fleet",
     .operands = "PATH... --each DURATION",
     .summary =
         "Replay one budget shared by the forecast among the subjects, against an equal split.",
     .example = "stopsim fleet campaigns/ --each 10m",
     .run = run_fleet},
    {.name = "tune",
     .operands = "PATH...",
     .summary = "Learn from recorded campaigns the rule that keeps most bugs in the least time.",
     .example = "stopsim tune fuzztastic_data/ --keep 0.9",
     .run = run_tune},
    {.name = "dedup",
     .operands = "PATH...",
     .summary = "Group sanitizer logs into bugs.",
     .example = "stopsim dedup crashes/ --frames 5 --by-kind",
     .run = run_dedup},
    {.name = "compare",
     .operands = "GROUP...",
     .summary = "Compare groups of campaigns with the first; with one path, its fuzzers.",
     .example = "stopsim compare stb/plain stb/directed --by-kind --frames 5",
     .run = run_compare},
    {.name = "export",
     .operands = "CAMPAIGN... -o DIR",
     .summary = "Write campaigns of vpfuzz in FuzzTastic's format.",
     .example = "stopsim export campaign -o exported",
     .run = run_export},
};

int main(int argc, char **argv)
{
    /* GSL's own handler would abort where a fit fails. */
    gsl_set_error_handler_off();

    return cli_main("stopsim", "Learn from recorded fuzzing campaigns when to stop.", commands,
                    G_N_ELEMENTS(commands), argc, argv);
}
