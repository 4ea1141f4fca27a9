#include <windows.h>
#include <abikit/socket.h>
