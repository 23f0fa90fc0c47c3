/* What a name says about the code behind it. */
#pragma once

typedef enum {
    TOPIC_READ = 1 << 0,
    TOPIC_WRITE = 1 << 1,
    TOPIC_PLATFORM = 1 << 2
} Topic;

/* The topics among the words of a name or path, in snake_case or CamelCase. */
unsigned vocabulary_topics(const char *name);
