#include "cli/stopsim/commands.h"

#include <gsl/gsl_errno.h>

int main(int argc, char **argv)
{
    static const Command commands[] = {
        {"replay", "PATH...",
         "Show what stopping at saturation would have saved and missed in recorded campaigns.",
         "stopsim replay fuzztastic_data/ --window 2h,4h", run_replay},
        {"forecast", "PATH...", "Say how many new bugs more fuzzing would find.",
         "stopsim forecast fuzztastic_data/ --ahead 8h", run_forecast},
        {"fit", "PATH...", "Fit a forecast to your own campaigns, in place of the bundled one.",
         "stopsim fit fuzztastic_data/ -o forecast.json", run_fit},
        {"fleet", "PATH... --each DURATION",
         "Replay one budget shared by the forecast among the subjects, against an equal split.",
         "stopsim fleet campaigns/ --each 10m", run_fleet},
        {"tune", "PATH...",
         "Learn from recorded campaigns the rule that keeps most bugs in the least time.",
         "stopsim tune fuzztastic_data/ --keep 0.9", run_tune},
        {"dedup", "PATH...", "Group sanitizer logs into bugs.",
         "stopsim dedup crashes/ --frames 5 --by-kind", run_dedup},
        {"compare", "GROUP...",
         "Compare groups of campaigns with the first; with one path, its fuzzers.",
         "stopsim compare stb/plain stb/directed --by-kind --frames 5", run_compare},
        {"export", "CAMPAIGN... -o DIR", "Write campaigns of vpfuzz in FuzzTastic's format.",
         "stopsim export campaign -o exported", run_export},
    };
    gsl_set_error_handler_off();
    return cli_main("stopsim", "Learn from recorded fuzzing campaigns when to stop.", commands,
                    G_N_ELEMENTS(commands), argc, argv);
}
