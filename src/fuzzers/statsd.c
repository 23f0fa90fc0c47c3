#include "fuzzers/statsd.h"

#include <arpa/inet.h>
#include <unistd.h>

#define MAX_MESSAGE_BYTES 8192

struct Statsd {
    int socket;
    struct sockaddr_in address;
};

Statsd *statsd_new(void)
{
    Statsd *statsd = g_new(Statsd, 1);
    *statsd = (Statsd){.socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
                       .address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}}};

    struct sockaddr *address = (struct sockaddr *)&statsd->address;
    socklen_t size = sizeof statsd->address;
    if (bind(statsd->socket, address, size) == 0 &&
        getsockname(statsd->socket, address, &size) == 0)
        return statsd;

    statsd_free(statsd);
    return NULL;
}

void statsd_free(Statsd *statsd)
{
    if (statsd && statsd->socket >= 0)
        close(statsd->socket);
    g_free(statsd);
}

unsigned statsd_port(const Statsd *statsd)
{
    return ntohs(statsd->address.sin_port);
}

GStrv statsd_next(const Statsd *statsd, char **sender)
{
    char message[MAX_MESSAGE_BYTES + 1];
    struct sockaddr_in from = {0};
    ssize_t length = recvfrom(statsd->socket, message, MAX_MESSAGE_BYTES, 0,
                              (struct sockaddr *)&from, &(socklen_t){sizeof from});
    if (length < 0)
        return NULL;

    message[length] = '\0';
    *sender = g_strdup_printf("port %u", ntohs(from.sin_port));
    return g_strsplit(message, "\n", -1);
}
