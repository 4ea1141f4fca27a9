#ifndef __ABIKIT_SOCKET_H
#define __ABIKIT_SOCKET_H
struct in_addr { uint32_t s_addr; };
struct sockaddr { uint16_t sa_family; char sa_data[14]; };
struct sockaddr_in { uint16_t sin_family, sin_port; struct in_addr sin_addr; uint8_t sin_zero[8]; };
struct sockaddr_in6 { uint16_t sin6_family, sin6_port; uint32_t sin6_flowinfo, sin6_addr[4], sin6_scope_id; };
struct sockaddr_storage { uint16_t ss_family; uint64_t words[15]; };
#endif
