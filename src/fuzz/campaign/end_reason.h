/* Why a campaign ends. */
#pragma once

typedef enum {
    END_NONE, /* it goes on */
    END_SATURATED,
    END_NOT_WORTH_IT,
    END_MAX_TIME,
    END_STALLED,
    END_INTERRUPTED,
    END_FUZZER_EXITED,
    N_END_REASONS
} EndReason;

/* Ends in NULL. */
extern const char *const end_reason_names[N_END_REASONS + 1];
