#include "fuzz/campaign/end_reason.h"

const char *const end_reason_names[N_END_REASONS + 1] = {
    [END_NONE] = "",
    [END_SATURATED] = "saturated",
    [END_NOT_WORTH_IT] = "not_worth_it",
    [END_MAX_TIME] = "max_time",
    [END_STALLED] = "stalled",
    [END_INTERRUPTED] = "interrupted",
    [END_FUZZER_EXITED] = "fuzzer_exited",
};
