/* Why a fuzzer ended, in its own words. */
#pragma once

/* The last line of the log in which it complains, else its last line. */
char *last_words(const char *log);
