/* Finds the line of its log that tells why a fuzzer ended. */
#pragma once

/* The last line of the log in which it complains, else its last line. */
char *last_words(const char *log);
