#include <sys/types.h>
#include <abikit/socket.h>
